package hubtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strings"
)

func (h *Hub) create(w http.ResponseWriter, c call) error {
	if isOwner, err := c.isOwner(); !isOwner {
		return cmp.Or[error](err, errAnonymous)
	}
	body, err := decode[struct{ Name, Organization, Type, Visibility string }](c, "application/json")
	access, known := map[string]Access{"": Public, "public": Public, "private": Private}[body.Visibility]
	if err != nil || !known || body.Type != "dataset" || body.Name == "" || body.Organization == "" {
		return errors.Join(err, fmt.Errorf("found %+v, wanted a dataset with an owner and a name, public or private", body))
	}
	if h.options.IgnoresVisibility {
		access = Public
	}
	repo, status := body.Organization+"/"+body.Name, http.StatusConflict
	if h.repos[repo] == nil {
		h.repos[repo], status = newRepository(access), http.StatusOK
	}
	return reply(w, status, map[string]string{"url": h.URL + "/datasets/" + repo})
}

// cardFault knows two mistakes, not YAML: metadata that is never closed, and a tab as indent.
func cardFault(card string) string {
	rest, hasMetadata := strings.CutPrefix(card, "---\n")
	metadata, _, isClosed := strings.Cut("\n"+rest, "\n---")
	switch {
	case hasMetadata && !isClosed:
		return "the metadata is not closed"
	case hasMetadata && strings.Contains(metadata, "\n\t"):
		return "tabs may not indent YAML"
	}
	return ""
}

func (h *Hub) validate(w http.ResponseWriter, c call) error {
	if h.options.IsIndependent {
		return refusal{status: http.StatusNotFound, message: "Not Found"}
	}
	body, err := decode[struct{ Content, RepoType string }](c, "application/json")
	if err != nil || body.RepoType != "dataset" {
		return errors.Join(err, fmt.Errorf("found the repoType %q, wanted dataset", body.RepoType))
	}
	type notes map[string][]map[string]string
	if fault := cardFault(body.Content); fault != "" {
		return reply(w, http.StatusBadRequest, notes{"errors": {{"message": fault}}, "warnings": {}})
	}
	return reply(w, http.StatusOK, notes{"errors": {}, "warnings": {}})
}

func checkCount(n int) error {
	if n < 1 || n > 256 {
		return fmt.Errorf("found %d files in one request, wanted 1 to 256", n)
	}
	return nil
}

func (h *Hub) preupload(w http.ResponseWriter, c call) error {
	_, at, err := h.open(c, toWrite)
	if err != nil {
		return err
	}
	body, err := decode[struct {
		Files []struct {
			Path   string
			Size   int64
			Sample []byte
		}
	}](c, "application/json")
	if err = errors.Join(err, checkCount(len(body.Files))); err != nil {
		return err
	}
	type verdict struct {
		Path         string `json:"path"`
		UploadMode   string `json:"uploadMode"`
		ShouldIgnore bool   `json:"shouldIgnore"`
		OID          string `json:"oid,omitempty"`
	}
	var verdicts []verdict
	for _, file := range body.Files {
		if file.Sample == nil || int64(len(file.Sample)) != min(file.Size, 512) {
			return fmt.Errorf("%s: found a sample of %d bytes, wanted the first %d", file.Path, len(file.Sample), min(file.Size, 512))
		}
		present := at.tree[file.Path]
		v := verdict{Path: file.Path, UploadMode: "regular", OID: cmp.Or(present.sha256, present.gitID)}
		// The name decides too, even for an empty file, which the client must send inline all the same.
		if h.needsLFS(file.Size, file.Sample) || strings.HasSuffix(file.Path, ".parquet") {
			v.UploadMode = "lfs"
		}
		verdicts = append(verdicts, v)
	}
	return reply(w, http.StatusOK, map[string][]verdict{"files": verdicts})
}

type commitLine struct {
	Key   string
	Value struct {
		Summary, Description, ParentCommit string
		Path, Encoding, Algo               string
		Content                            []byte
		lfsObject
	}
}

func (h *Hub) commit(w http.ResponseWriter, c call) error {
	repo, head, err := h.open(c, toWrite)
	if err != nil {
		return err
	}
	if err := c.wantHeader("Content-Type", "application/x-ndjson"); err != nil {
		return err
	}
	var lines []commitLine
	for text := range bytes.Lines(c.body) {
		line, err := decodeStrictly[commitLine](text)
		if err != nil {
			return err
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 || lines[0].Key != "header" || lines[0].Value.Summary == "" {
		return errors.New("a commit must begin with a header that has a summary")
	}
	if most := h.options.CommitFiles; most > 0 && len(lines)-1 > most {
		return refusal{status: http.StatusGatewayTimeout, message: "Gateway Timeout"}
	}
	header := lines[0].Value
	if parent := repo.find(header.ParentCommit); parent == nil || parent.id != header.ParentCommit {
		return fmt.Errorf("found the parent %q, wanted a commit of %s", header.ParentCommit, c.repo)
	} else if parent != repo.head() {
		return refusal{http.StatusPreconditionFailed, "", "A commit has happened since"}
	}

	tree := maps.Clone(head.tree)
	var touched []string
	for _, line := range lines[1:] {
		if err := h.apply(tree, line); err != nil {
			return fmt.Errorf("%s: %w", line.Value.Path, err)
		}
		touched = append(touched, line.Value.Path)
	}
	if maps.EqualFunc(tree, head.tree, func(a, b blob) bool { return a.gitID == b.gitID }) {
		return errors.New("the commit changes nothing")
	}
	id := repo.add(header.Summary, tree, touched)
	return reply(w, http.StatusOK, map[string]string{"commitOid": id, "commitUrl": h.URL + "/datasets/" + c.repo + "/commit/" + id})
}

func (h *Hub) apply(tree map[string]blob, line commitLine) error {
	value := line.Value
	if !fs.ValidPath(value.Path) {
		return errors.New("the path is not allowed")
	}
	switch {
	case line.Key == "file" && value.Encoding == "base64" && value.Content != nil:
		if h.needsLFS(int64(len(value.Content)), value.Content) {
			return errors.New("the file was sent inline, but belongs in LFS")
		}
		if fault := cardFault(string(value.Content)); value.Path == "README.md" && fault != "" {
			return refusal{http.StatusBadRequest, "", fault}
		}
		tree[value.Path] = regularBlob(value.Content)
	case line.Key == "lfsFile" && value.Algo == "sha256":
		content, err := h.stored(value.lfsObject)
		if err != nil {
			return err
		}
		tree[value.Path] = lfsBlob(content)
	case line.Key == "deletedFile":
		if _, ok := tree[value.Path]; !ok {
			return errNoEntry
		}
		delete(tree, value.Path)
	default:
		return fmt.Errorf("the %q line is unknown or incomplete", line.Key)
	}
	return nil
}
