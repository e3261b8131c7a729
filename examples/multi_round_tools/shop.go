package main

import (
	"context"
	"fmt"
)

// A shop has one customer, Ada Lovelace.
type shop struct {
	customerID string
	orders     int
}

type byName struct {
	Name string `json:"name" jsonschema:"the customer's full name"`
}

type customer struct {
	ID   string `json:"customer_id"`
	Tier string `json:"tier"`
}

func (s shop) resolveCustomer(_ context.Context, args byName) (customer, error) {
	if args.Name != "Ada Lovelace" {
		return customer{}, fmt.Errorf("no customer is named %q", args.Name)
	}
	return customer{ID: s.customerID, Tier: "gold"}, nil
}

type byID struct {
	CustomerID string `json:"customer_id" jsonschema:"an id from resolve_customer"`
}

type orders struct {
	Count int `json:"order_count"`
}

func (s shop) fetchOrders(_ context.Context, args byID) (orders, error) {
	if args.CustomerID != s.customerID {
		return orders{}, fmt.Errorf("no customer has the id %q", args.CustomerID)
	}
	return orders{Count: s.orders}, nil
}
