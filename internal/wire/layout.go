package wire

// A Layout says which ways of writing a dialect's request mean the same. The
// recorder compares everything that it does not mention.
//
// A path is keys joined by dots, from the top of the body. "#" is any item of a
// list, "#(role=tool)" an item with that field, "*" any key and "a|b" either key.
type Layout struct {
	Unordered []string  // lists whose order says nothing
	CallIDs   []string  // where a tool call gets its generated id
	ResultIDs []string  // where a result names its call
	Texts     []string  // where a string stands for a list of one text part
	TextTypes []string  // the "type" of a text part
	Prompts   []string  // where a string stands for a list of one user message
	JSONTexts []string  // strings that may hold a JSON object or array: arguments and results
	Defaults  []Default // fields that may as well be left out
	Headers   []string  // headers that list features which change the reply
}

// A Default is a value that means the same as no field.
type Default struct{ Path, JSON string }
