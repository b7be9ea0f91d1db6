package hubtest

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
)

// Fault is a way of answering one request.
type Fault func(exchange)

type exchange struct {
	w http.ResponseWriter
	r *http.Request
	// answer carries the request out, and returns what the Hub would say.
	answer func() *httptest.ResponseRecorder
}

func (e exchange) send(answer *httptest.ResponseRecorder) {
	maps.Copy(e.w.Header(), answer.Header())
	e.w.WriteHeader(answer.Code)
	_, _ = e.w.Write(answer.Body.Bytes()) // the client may have gone
}

// Always, as a number of times, lasts until Heal.
const Always = -1

type injection struct {
	route      Route
	pathSuffix string
	times      int
	fault      Fault
}

// Inject answers the next times requests on a route with a fault. Injections on
// one route are used up in order; begin with Pass to spare the first requests.
func (h *Hub) Inject(route Route, times int, fault Fault) { h.InjectAt(route, "", times, fault) }

// InjectAt is Inject for the requests whose Path ends in pathSuffix.
func (h *Hub) InjectAt(route Route, pathSuffix string, times int, fault Fault) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = append(h.faults, &injection{route, pathSuffix, times, fault})
}

// Heal drops the faults that are left.
func (h *Hub) Heal() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = nil
}

func (h *Hub) nextFault(request Request) Fault {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, next := range h.faults {
		if next.times != 0 && next.route == request.Route && strings.HasSuffix(request.Path, next.pathSuffix) {
			next.times--
			return next.fault
		}
	}
	return Pass()
}

// Pass answers properly.
func Pass() Fault { return Edit(func(*httptest.ResponseRecorder) {}) }

// Edit carries the request out and changes the answer.
func Edit(edit func(answer *httptest.ResponseRecorder)) Fault {
	return func(e exchange) {
		answer := e.answer()
		edit(answer)
		e.send(answer)
	}
}

// Reply gives an answer without carrying the request out.
func Reply(status int, body string) Fault {
	return func(e exchange) { http.Error(e.w, body, status) }
}

// Status answers with a status, such as 409, 412 or 503, and a gateway's HTML.
func Status(status int) Fault {
	return Reply(status, "<html><h1>"+http.StatusText(status)+"</h1></html>")
}

// RateLimited answers 429 with a quota that is spent for some seconds.
func RateLimited(seconds int) Fault {
	return func(e exchange) {
		e.w.Header().Set("RateLimit", fmt.Sprintf(`"api";r=0;t=%d`, seconds))
		Status(http.StatusTooManyRequests)(e)
	}
}

// Cut carries the request out and breaks the connection halfway through the answer.
func Cut() Fault {
	return func(e exchange) {
		answer := e.answer()
		if size := answer.Body.Len(); size > 0 {
			answer.Header().Set("Content-Length", strconv.Itoa(size))
			answer.Body.Truncate(size / 2)
			e.send(answer)
			_ = http.NewResponseController(e.w).Flush() // the connection is about to go anyway
		}
		panic(http.ErrAbortHandler)
	}
}

// WrongBytes changes one bit of the answer, keeping its size and headers.
func WrongBytes() Fault {
	return Edit(func(answer *httptest.ResponseRecorder) {
		if body := answer.Body.Bytes(); len(body) > 0 {
			body[len(body)/2] ^= 1
		}
	})
}

// LandedTimeout carries the request out, but answers 504 as a gateway that gave up on it.
func LandedTimeout() Fault {
	return func(e exchange) {
		e.answer()
		Status(http.StatusGatewayTimeout)(e)
	}
}
