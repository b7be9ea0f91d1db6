package hubtest

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// Access says who may read a repository.
type Access int

// A gated repository shows its listing to all, and its files only to those let in.
const (
	Public Access = iota
	Private
	Gated
)

// Files holds contents by path.
type Files map[string][]byte

// Snapshot is one commit.
type Snapshot struct {
	ID      string
	Summary string
	Files   Files    // the whole tree
	Touched []string // the paths written or deleted, sorted
}

type repository struct {
	access  Access
	history []*version
}

type version struct {
	id, summary string
	tree        map[string]blob
	touched     []string
}

type blob struct {
	content []byte
	sha256  string // set if the file is in LFS
	gitID   string // of the content, or of the LFS pointer
}

func sha256Hex(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func gitID(kind string, content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)))
}

func regularBlob(content []byte) blob { return blob{content: content, gitID: gitID("blob", content)} }

func lfsBlob(content []byte) blob {
	b := blob{content: content, sha256: sha256Hex(content)}
	b.gitID = gitID("blob", b.pointer())
	return b
}

func (b blob) pointer() []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", b.sha256, len(b.content))
}

func (h *Hub) needsLFS(size int64, start []byte) bool {
	return size > h.options.LFSThreshold || bytes.Contains(start[:min(len(start), 512)], []byte{0})
}

// newRepository begins, as on the real Hub, with a commit that holds .gitattributes.
func newRepository(access Access) *repository {
	attributes := regularBlob([]byte("*.parquet filter=lfs diff=lfs merge=lfs -text\n"))
	r := &repository{access: access}
	r.add("initial commit", map[string]blob{".gitattributes": attributes}, []string{".gitattributes"})
	return r
}

func (r *repository) head() *version { return r.history[len(r.history)-1] }

func (r *repository) find(revision string) *version {
	if revision == "main" {
		return r.head()
	}
	if i := slices.IndexFunc(r.history, func(v *version) bool { return v.id == revision }); i >= 0 {
		return r.history[i]
	}
	return nil
}

// add commits a tree. The id depends on the history alone, so transcripts can quote it.
func (r *repository) add(summary string, tree map[string]blob, touched []string) string {
	text := []byte(summary)
	if len(r.history) > 0 {
		text = append(text, r.head().id...)
	}
	for _, path := range slices.Sorted(maps.Keys(tree)) {
		text = fmt.Appendf(text, "\n%s %s", tree[path].gitID, path)
	}
	r.history = append(r.history, &version{gitID("commit", text), summary, tree, slices.Sorted(slices.Values(touched))})
	return r.head().id
}

func (h *Hub) ensure(repo string) *repository {
	if h.repos[repo] == nil {
		h.repos[repo] = newRepository(Public)
	}
	return h.repos[repo]
}

// SetAccess changes who may read a repository, which is created if need be.
func (h *Hub) SetAccess(repo string, access Access) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ensure(repo).access = access
}

// Seed commits files on top of a repository, which is created public if need be,
// and returns the commit. A nil content deletes its path.
func (h *Hub) Seed(repo string, files Files) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.ensure(repo)
	tree := maps.Clone(r.head().tree)
	for path, content := range files {
		switch content = bytes.Clone(content); {
		case content == nil:
			delete(tree, path)
		case h.needsLFS(int64(len(content)), content):
			tree[path] = lfsBlob(content)
			h.objects[tree[path].sha256] = content
		default:
			tree[path] = regularBlob(content)
		}
	}
	return r.add("Seed", tree, slices.Collect(maps.Keys(files)))
}

// SeedDir is Seed with every file below a folder.
func (h *Hub) SeedDir(repo, dir string) string {
	h.t.Helper()
	return h.Seed(repo, h.ReadDir(dir))
}

// ReadDir returns every file below a folder, to compare with Files.
func (h *Hub) ReadDir(dir string) Files {
	h.t.Helper()
	files, folder := Files{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = fs.ReadFile(folder, path)
		}
		return err
	})
	if err != nil {
		h.t.Fatal(err)
	}
	return files
}

// Commits returns a repository's history, oldest first, or nil if there is no such
// repository. The first commit is the Hub's own, and holds .gitattributes.
func (h *Hub) Commits(repo string) []Snapshot {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.repos[repo] == nil {
		return nil
	}
	var commits []Snapshot
	for _, v := range h.repos[repo].history {
		files := Files{}
		for path, b := range v.tree {
			files[path] = bytes.Clone(b.content)
		}
		commits = append(commits, Snapshot{v.id, v.summary, files, slices.Clone(v.touched)})
	}
	return commits
}

// Head returns the latest commit of a repository, which must exist.
func (h *Hub) Head(repo string) Snapshot {
	h.t.Helper()
	commits := h.Commits(repo)
	if commits == nil {
		h.t.Fatalf("hubtest: there is no repository %s", repo)
	}
	return commits[len(commits)-1]
}

// Files returns the files of a repository's head, without the Hub's own .gitattributes.
func (h *Hub) Files(repo string) Files {
	h.t.Helper()
	files := h.Head(repo).Files
	delete(files, ".gitattributes")
	return files
}
