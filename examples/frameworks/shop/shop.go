// Package shop holds what the agents share: their two tools and their settings.
package shop

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// A Config is what an agent needs to run.
type Config struct {
	HTTPClient *http.Client
	APIKey     string
	Stream     bool
	Audit      func(tool string, arguments any) // called before each tool runs; may be nil
}

// A Name is the arguments of [Config.ResolveCustomer].
type Name struct {
	Name string `json:"name"`
}

// A Customer is the result of [Config.ResolveCustomer].
type Customer struct {
	ID   string `json:"customer_id"`
	Tier string `json:"tier"`
}

// An ID is the arguments of [Config.FetchOrders].
type ID struct {
	CustomerID string `json:"customer_id"`
}

// Orders is the result of [Config.FetchOrders].
type Orders struct {
	Count int `json:"order_count"`
}

// ResolveCustomer finds a customer by full name.
func (c Config) ResolveCustomer(_ context.Context, args Name) (Customer, error) {
	c.audit("resolve_customer", args)
	if args.Name != "Ada Lovelace" {
		return Customer{}, fmt.Errorf("no customer is named %q", args.Name)
	}
	return Customer{ID: "C-1007", Tier: "gold"}, nil
}

// FetchOrders counts a customer's recent orders.
func (c Config) FetchOrders(_ context.Context, args ID) (Orders, error) {
	c.audit("fetch_orders", args)
	if args.CustomerID != "C-1007" {
		return Orders{}, fmt.Errorf("no customer has the id %q", args.CustomerID)
	}
	return Orders{Count: 3}, nil
}

func (c Config) audit(tool string, arguments any) {
	if c.Audit != nil {
		c.Audit(tool, arguments)
	}
}

// Answer returns a model's last text if it is a whole answer. The frameworks
// leave that to their caller: they return half a reply with no error.
func Answer(text, finishReason string) (string, error) {
	if finishReason != "stop" {
		return "", fmt.Errorf("the reply is incomplete: its finish reason is %q", finishReason)
	}
	if text == "" {
		return "", errors.New("the reply is empty")
	}
	return text, nil
}
