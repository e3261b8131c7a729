package support

import (
	"encoding/json"
	"fmt"
	"slices"
)

type object = map[string]any

// A tool takes one string.
type tool struct {
	name, description, parameter string

	run func(d desk, argument string) (object, error)
}

var tools = []tool{
	{"resolve_customer", "Find a customer by full name.", "name", desk.resolveCustomer},
	{"fetch_orders", "Count a customer's recent orders.", "customer_id", desk.fetchOrders},
}

func (d desk) resolveCustomer(name string) (object, error) {
	if name != "Ada Lovelace" {
		return nil, fmt.Errorf("no customer is named %q", name)
	}
	return object{"customer_id": d.customerID, "tier": "gold"}, nil
}

func (d desk) fetchOrders(id string) (object, error) {
	if id != d.customerID {
		return nil, fmt.Errorf("no customer has the id %q", id)
	}
	return object{"order_count": 3}, nil
}

func (t tool) properties() object { return object{t.parameter: object{"type": "string"}} }

func (t tool) schema() object {
	return object{"type": "object", "properties": t.properties(), "required": []string{t.parameter}}
}

type call struct{ id, name, arguments string }

type result struct {
	call
	output object
	failed bool
}

// run runs one call. Whatever is wrong with it goes back to the model.
func (d desk) run(c call) result {
	output, err := d.try(c)
	if err != nil {
		return result{c, object{"error": err.Error()}, true}
	}
	return result{c, output, false}
}

func (d desk) try(c call) (object, error) {
	i := slices.IndexFunc(tools, func(t tool) bool { return t.name == c.name })
	if i < 0 {
		return nil, fmt.Errorf("there is no tool named %q", c.name)
	}
	var arguments map[string]string
	if err := json.Unmarshal([]byte(c.arguments), &arguments); err != nil {
		return nil, fmt.Errorf("bad arguments: %w", err)
	}
	argument := arguments[tools[i].parameter]
	if argument == "" {
		return nil, fmt.Errorf("the argument %q is missing", tools[i].parameter)
	}
	d.audit(c.name, arguments)
	return tools[i].run(d, argument)
}

// jsonOf is for values that came from JSON or from the literals above, which always marshal.
func jsonOf(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
