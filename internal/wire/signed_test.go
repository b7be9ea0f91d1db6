package wire_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"almanac/internal/synth"
	"almanac/internal/testkit"
	"almanac/internal/wire"
)

func TestEveryLeafOfSmallTreesIsProvedAndNoDamagedProofPasses(t *testing.T) {
	var ids []wire.Hash
	for size := 1; size <= 40; size++ {
		ids = append(ids, wire.Sum([]byte{byte(size)}))
		slices.SortFunc(ids, wire.Hash.Compare)
		root := wire.Root(ids)
		for i, id := range ids {
			path := wire.ProveInclusion(ids, i)
			testkit.Check(t, wire.CheckInclusion(id, i, size, path, root))
			for node := range path {
				damaged := slices.Clone(path)
				if damaged[node][0] ^= 1; wire.CheckInclusion(id, i, size, damaged, root) == nil {
					t.Fatalf("leaf %d of %d: accepted with node %d damaged", i, size, node)
				}
			}
		}
	}
	testkit.Fails(t, wire.CheckRoot(append(ids, ids[3]), wire.Root(ids)), "occurs twice")
}

func verify(s wire.Signed, isIndex bool, keys ...wire.Key) (err error) {
	if isIndex {
		_, err = s.Index(keys)
	} else {
		_, err = s.Record(keys)
	}
	return err
}

func TestRealDocumentsVerifyAndNoChangedByteDoes(t *testing.T) {
	t.Parallel()
	sidecars, err := filepath.Glob(testkit.Data(t, "real") + "/*/*/*.signed.json")
	testkit.Check(t, err)
	testkit.Equal(t, "real sidecars", len(sidecars), 8)
	for _, path := range sidecars {
		sidecar, err := os.ReadFile(path)
		testkit.Check(t, err)
		document, err := os.ReadFile(strings.Replace(path, ".signed", "", 1))
		testkit.Check(t, err)
		isIndex := strings.Contains(filepath.Base(path), "index")
		testkit.Check(t, verify(wire.Signed{Document: document, Sidecar: sidecar}, isIndex, wire.BoardKey))
		flipped := func(data []byte, i int) []byte {
			changed := bytes.Clone(data)
			changed[i] ^= 1
			return changed
		}
		for i := 0; i < len(document); i += 1 + len(document)/200 {
			testkit.Fails(t, verify(wire.Signed{Document: flipped(document, i), Sidecar: sidecar}, isIndex, wire.BoardKey), "not the file that was signed")
		}
		// What follows signed_at is outside the signature.
		for i := range bytes.Index(sidecar, []byte(`"signed_at"`)) {
			if verify(wire.Signed{Document: document, Sidecar: flipped(sidecar, i)}, isIndex, wire.BoardKey) == nil {
				t.Fatalf("%s: accepted with byte %d changed", path, i)
			}
		}
	}
}

var morning = time.Date(2026, 9, 26, 8, 0, 0, 0, time.UTC)

func TestDocumentRefusals(t *testing.T) {
	publisher := synth.NewPublisher("")
	batch := publisher.Batch("a", morning, []synth.Capsule{{Kind: "k", State: "S"}})
	index := publisher.Publish(morning, batch).Index
	testkit.Check(t, verify(batch.Signed, false, publisher.Key))
	crlf := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) }
	testkit.Check(t, verify(wire.Signed{Document: batch.Document, Sidecar: append([]byte("\ufeff"), crlf(batch.Sidecar)...)}, false, publisher.Key))

	impostor := publisher.Key
	impostor.X = synth.NewPublisher("did:web:other.example#1").Key.X
	testkit.Fails(t, verify(batch.Signed, false, impostor), "signature does not verify")

	future, miscounted, misrooted := batch.Record, index, index
	future.Schema = "csoai.measurement-capsule-batch/0.9"
	miscounted.Capsules++
	misrooted.RootOfRoots[0] ^= 1
	for _, c := range []struct {
		signed         wire.Signed
		isIndex, retry bool
		refusal        string
	}{
		{wire.Signed{Document: batch.Document}, false, false, "unsigned"},
		{wire.Signed{Document: crlf(batch.Document), Sidecar: batch.Sidecar}, false, false, "line ends were converted"},
		{synth.NewPublisher("did:web:other.example#1").SignRecord(batch.Record), false, true, "unknown signer"},
		{publisher.SignRecord(future), false, true, `found "csoai.measurement-capsule-batch/0.9"`},
		{publisher.Sign(batch.Document, wire.Payload{MerkleRoot: wire.Sum(nil)}), false, false, "not the signed payload's"},
		{publisher.Sign([]byte(`{"schema":"csoai.measurement-capsule-batch/0.2","kind":"a","kind":"b"}`), wire.Payload{}), false, false, "duplicate JSON key"},
		{publisher.Sign(append(bytes.Clone(batch.Document), bytes.Repeat([]byte(" "), wire.MaxDocumentBytes)...), wire.Payload{}), false, false, "limit of 16 MiB"},
		{publisher.SignIndex(miscounted), true, false, "n_capsules_total"},
		{publisher.SignIndex(misrooted), true, false, "root_over_batch_merkle_roots"},
	} {
		err := verify(c.signed, c.isIndex, publisher.Key)
		testkit.Fails(t, err, c.refusal)
		if fault, ok := errors.AsType[*wire.Fault](err); ok {
			testkit.Equal(t, c.refusal+" is tried again", fault.Retry, c.retry)
		}
	}
	justUnder := append(bytes.Clone(batch.Document), bytes.Repeat([]byte(" "), wire.MaxDocumentBytes-len(batch.Document))...)
	testkit.Check(t, verify(publisher.Sign(justUnder, wire.Payload{}), false, publisher.Key))
}

func TestParseKey(t *testing.T) {
	document, err := os.ReadFile(testkit.Data(t, "real/keys/did.json"))
	testkit.Check(t, err)
	keys, err := wire.ParseKeys(document, "board-attestation-1")
	testkit.Check(t, err)
	testkit.Equal(t, "keys", slices.Equal(keys, wire.Keys{wire.BoardKey}), true)
	_, err = wire.ParseKeys(document, "")
	testkit.Fails(t, err, "name one as FILE#FRAGMENT")
	_, err = wire.ParseKeys(document, "board")
	testkit.Fails(t, err, "no such key")
}

// FuzzSidecar requires that no sidecar vouches for a document that was not signed.
func FuzzSidecar(f *testing.F) {
	publisher := synth.NewPublisher("")
	batch := publisher.Batch("a", morning, []synth.Capsule{{Kind: "k", State: "S"}})
	f.Add(batch.Document, batch.Sidecar)
	f.Fuzz(func(t *testing.T, document, sidecar []byte) {
		signed := wire.Signed{Document: document, Sidecar: sidecar}
		signed.ClaimedRoot()
		if verify(signed, false, publisher.Key) == nil && !bytes.Equal(document, batch.Document) {
			t.Fatal("accepted a document that was never signed")
		}
	})
}

// FuzzIndex signs whatever it is given, to reach the checks behind the signature.
func FuzzIndex(f *testing.F) {
	publisher := synth.NewPublisher("")
	batch := publisher.Batch("a", morning, []synth.Capsule{{Kind: "k", State: "S"}})
	first := publisher.Publish(morning, batch)
	f.Add(publisher.Publish(morning.AddDate(0, 0, 2), batch).Document)
	f.Add(batch.Document)
	f.Fuzz(func(t *testing.T, document []byte) {
		signed := publisher.Sign(document, wire.Payload{})
		_, recordErr := signed.Record(wire.Keys{publisher.Key})
		index, err := signed.Index(wire.Keys{publisher.Key})
		if err != nil {
			return
		}
		testkit.Fails(t, recordErr, "")
		total := 0
		for _, entry := range index.Batches {
			total += entry.Capsules
			index.Slug(entry)
		}
		testkit.Equal(t, "capsules", total, index.Capsules)
		_ = index.CheckLink(&first.Index) // either answer will do, but no panic
	})
}
