package site

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"almanac/internal/manifest"
	"almanac/internal/testkit"
)

func TestTheServerAnswersToLoopbackWithOrWithoutAPort(t *testing.T) {
	s := &server{dir: t.TempDir()}
	document, err := (&manifest.Manifest{Format: manifest.Export, FormatVersion: manifest.FormatVersion}).Bytes()
	testkit.Check(t, err)
	testkit.WriteFile(t, filepath.Join(s.dir, manifest.Name), document)
	for host, wanted := range map[string]int{
		"localhost": http.StatusOK, "localhost:8080": http.StatusOK, "127.0.0.1": http.StatusOK, "[::1]": http.StatusOK,
		"example.org": http.StatusMisdirectedRequest, "localhost.example.org:80": http.StatusMisdirectedRequest,
	} {
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+host+"/"+manifest.Name, nil))
		testkit.Equal(t, host, answer.Code, wanted)
	}
}
