// Command floor is the least that a mock server on net/http can do: it reads
// each request and returns canned bytes.
//
//	floor ADDRESS CONTENT-TYPE FILE
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"strconv"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: floor ADDRESS CONTENT-TYPE FILE")
	}
	runtime.GOMAXPROCS(1) // as understudy serve does
	response, err := os.ReadFile(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
		w.Header().Set("Content-Type", os.Args[2])
		w.Header().Set("Content-Length", strconv.Itoa(len(response)))
		_, _ = w.Write(response)
	})))
}
