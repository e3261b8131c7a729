package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode"

	"github.com/understudy/understudy/internal/wire"
)

type settings struct {
	key, baseURL string
	client       *http.Client
	keyHint      string // where the key may be given, beside the vendor's variables
}

func (s settings) open(d wire.Dialect, vendor wire.Vendor, model string, opts []Option) (*Client, error) {
	for _, opt := range opts {
		opt(&s)
	}
	var missingModel error
	if model == "" {
		missingModel = errors.New("the model's name is empty")
	}
	baseURL, badURL := s.baseURLFor(vendor)
	key, badKey := s.keyFor(vendor)
	if err := cmp.Or(missingModel, badURL, badKey); err != nil {
		return nil, fmt.Errorf("provider: %s: %w", vendor.Name, err)
	}
	vendor.BaseURL = baseURL
	return &Client{&wire.Caller{Dialect: d, Vendor: vendor, Model: model, Key: key, Client: confined(s.client)}}, nil
}

func (s settings) keyFor(vendor wire.Vendor) (string, error) {
	key := firstSet(s.key, lookUp(vendor.KeyVars))
	switch {
	case key == "" && len(vendor.KeyVars) > 0:
		return "", fmt.Errorf("no API key; set %s, or use %s", strings.Join(vendor.KeyVars, " or "), cmp.Or(s.keyHint, "provider.WithKey"))
	case strings.ContainsFunc(key, unicode.IsControl):
		return "", errors.New("the API key holds a line break or another control character")
	}
	return key, nil
}

// baseURLFor never quotes the URL in an error, since it may hold a credential.
func (s settings) baseURLFor(vendor wire.Vendor) (string, error) {
	text := firstSet(s.baseURL, lookUp(vendor.BaseURLVars), vendor.BaseURL)
	if text == "" {
		return "", fmt.Errorf("no base URL; set %s, or use provider.WithBaseURL", strings.Join(vendor.BaseURLVars, " or "))
	}
	if usual, err := url.Parse(vendor.BaseURL); err == nil && usual.Scheme == "http" && !strings.Contains(text, "://") {
		text = localURL(text, usual)
	}
	parsed, err := url.Parse(text)
	switch {
	case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", errors.New("the base URL must start with http:// or https:// and name a host")
	case strings.ContainsAny(text, "?#"):
		return "", errors.New("the base URL cannot have a query or a fragment, since a path is added to it")
	}
	return text, nil
}

// localURL completes the address of a local server, which by custom is a bare
// host, with or without its port.
func localURL(address string, usual *url.URL) string {
	if !strings.ContainsAny(address, ":/") && usual.Port() != "" {
		address += ":" + usual.Port()
	}
	return "http://" + address
}

func lookUp(variables []string) string {
	value := ""
	for _, name := range variables {
		value = firstSet(value, os.Getenv(name))
	}
	return value
}

// firstSet trims, because a value read from a file often ends in a line break.
func firstSet(values ...string) string {
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			return value
		}
	}
	return ""
}
