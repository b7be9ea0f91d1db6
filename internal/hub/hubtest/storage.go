package hubtest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

const (
	lfsType = "application/vnd.git-lfs+json"
	// uploadHeader is named by a basic upload action. Git LFS says to send such
	// headers; the official client does not, so only package hub's tests demand it.
	uploadHeader = "X-Amz-Storage-Class"
)

type lfsObject struct {
	OID  string `json:"oid"`
	Size int    `json:"size"`
}

type lfsAction struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header,omitempty"`
}

type lfsInstruction struct {
	lfsObject
	Actions map[string]lfsAction `json:"actions,omitempty"`
}

func (h *Hub) batch(w http.ResponseWriter, c call) error {
	if _, _, err := h.open(c, toWrite); err != nil {
		return err
	}
	body, err := decode[struct {
		Operation string
		Transfers []string
		HashAlgo  string `json:"hash_algo"`
		Ref       struct{ Name string }
		Objects   []lfsObject
	}](c, lfsType)
	switch err = errors.Join(err, c.wantHeader("Accept", lfsType), checkCount(len(body.Objects))); {
	case err != nil:
		return err
	case body.Operation != "upload" || body.HashAlgo != "sha256" || body.Ref.Name != "main":
		return fmt.Errorf("found %q by %q to %q, wanted upload by sha256 to main", body.Operation, body.HashAlgo, body.Ref.Name)
	case !slices.Equal(body.Transfers, []string{"basic", "multipart"}):
		return fmt.Errorf("found the transfers %q, wanted basic and multipart", body.Transfers)
	}
	var instructions []lfsInstruction
	for _, object := range body.Objects {
		if len(object.OID) != 64 || object.Size <= 0 {
			return fmt.Errorf("found the object %q of %d bytes, wanted a SHA-256 and some bytes", object.OID, object.Size)
		}
		instruction := lfsInstruction{lfsObject: object}
		if h.objects[object.OID] == nil {
			verify := lfsAction{Href: h.URL + "/datasets/" + c.repo + ".git/info/lfs/objects/verify"}
			instruction.Actions = map[string]lfsAction{"upload": h.uploadAction(object), "verify": verify}
		}
		instructions = append(instructions, instruction)
	}
	return reply(w, http.StatusOK, map[string][]lfsInstruction{"objects": instructions})
}

func (h *Hub) uploadAction(object lfsObject) lfsAction {
	partSize := int(h.options.PartSize)
	if object.Size <= partSize {
		return lfsAction{sign(h.StorageURL, "/objects/"+object.OID, object.Size), map[string]string{uploadHeader: "STANDARD"}}
	}
	// The keys are not padded, so a client that sorts them as text puts 10 before 2.
	header := map[string]string{"chunk_size": strconv.Itoa(partSize)}
	for start := 0; start < object.Size; start += partSize {
		number := strconv.Itoa(start/partSize + 1)
		header[number] = sign(h.StorageURL, "/objects/"+object.OID+"/"+number, min(partSize, object.Size-start))
	}
	return lfsAction{sign(h.URL, "/api/complete_multipart", object.Size), header}
}

func (c call) checkPut() error {
	size, err := c.signedSize()
	switch {
	case err != nil:
		return err
	case c.ContentLength < 0:
		return errors.New("the body is chunked")
	case c.Header.Get("chunk_size") != "":
		return errors.New("the map of parts was sent as headers")
	case len(c.body) != size:
		return fmt.Errorf("found %d bytes, wanted %d", len(c.body), size)
	}
	return nil
}

func (h *Hub) putObject(_ http.ResponseWriter, c call) error {
	if err := c.checkPut(); err != nil {
		return err
	}
	return h.store(c.PathValue("oid"), c.body)
}

func (h *Hub) store(oid string, content []byte) error {
	if found := sha256Hex(content); found != oid {
		return fmt.Errorf("found the hash %s, wanted %s", found, oid)
	}
	h.objects[oid] = content
	return nil
}

func partTag(content []byte) string { return `"` + sha256Hex(content)[:32] + `"` }

func (h *Hub) putPart(w http.ResponseWriter, c call) error {
	number, err := strconv.Atoi(c.PathValue("part"))
	if err = errors.Join(err, c.checkPut()); err != nil {
		return err
	}
	oid := c.PathValue("oid")
	if h.parts[oid] == nil {
		h.parts[oid] = map[int][]byte{}
	}
	h.parts[oid][number] = c.body
	w.Header().Set("ETag", partTag(c.body))
	return nil
}

func (h *Hub) complete(_ http.ResponseWriter, c call) error {
	if hasToken(c.Request) {
		return errors.New("a token was sent to a signed address")
	}
	_, signatureErr := c.signedSize()
	body, err := decode[struct {
		OID   string
		Parts []struct {
			PartNumber int
			ETag       string
		}
	}](c, lfsType)
	if err = errors.Join(err, signatureErr, c.wantHeader("Accept", lfsType)); err != nil {
		return err
	}
	var content []byte
	for i, part := range body.Parts {
		held := h.parts[body.OID][i+1]
		if part.PartNumber != i+1 || part.ETag != partTag(held) {
			return fmt.Errorf("found part %d with ETag %s, wanted part %d with %s", part.PartNumber, part.ETag, i+1, partTag(held))
		}
		content = append(content, held...)
	}
	return h.store(body.OID, content)
}

func (h *Hub) verify(_ http.ResponseWriter, c call) error {
	if _, _, err := h.open(c, toWrite); err != nil {
		return err
	}
	object, err := decode[lfsObject](c, "application/json")
	if err != nil {
		return err
	}
	_, err = h.stored(object)
	return err
}

func (h *Hub) stored(object lfsObject) ([]byte, error) {
	content := h.objects[object.OID]
	if content == nil || len(content) != object.Size {
		return nil, fmt.Errorf("no object %s of %d bytes was uploaded", object.OID, object.Size)
	}
	return content, nil
}
