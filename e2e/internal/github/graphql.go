package github

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// object is a node of the graph. A value is plain, an object, a list of objects, an error, or a resolver that gives one.
type object map[string]any

// resolver gives a field that depends on its arguments, or that would make the graph endless.
type resolver = func(arguments) any

type arguments map[string]any

func (a arguments) text(name string) string {
	text, _ := a[name].(string)
	return text
}

func (a arguments) number(name string) (n int) {
	_, _ = fmt.Sscan(fmt.Sprint(a[name]), &n)
	return n
}

// texts takes one value for a list, as GraphQL does.
func (a arguments) texts(name string) (texts []string) {
	list, is := a[name].([]any)
	if !is && a[name] != nil {
		list = []any{a[name]}
	}
	for _, item := range list {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func (a arguments) within(name string) arguments {
	inner, _ := a[name].(map[string]any)
	return inner
}

// connection is a list that comes in pages.
func connection[T any](items []T, node func(T) object) resolver {
	return func(a arguments) any {
		from, to := a.number("after"), len(items)
		if first := a.number("first"); first > 0 {
			to = min(to, from+first)
		} else if last := a.number("last"); last > 0 {
			from = max(0, to-last)
		}
		nodes := []object{}
		for _, item := range items[from:to] {
			nodes = append(nodes, node(item))
		}
		return object{"nodes": nodes, "totalCount": len(items), "pageInfo": object{"hasNextPage": to < len(items), "endCursor": fmt.Sprint(to)}}
	}
}

// none is an empty connection.
var none = connection(nil, func(object) object { return nil })

// roots are the top fields of queries and mutations.
var roots = map[string]func(*Hub, arguments) any{}

func (h *Hub) graphQL(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables map[string]any
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		reply(w, nil, err)
		return
	}
	document, err := parser.ParseQuery(&ast.Source{Input: request.Query})
	if err != nil {
		reply(w, object{"errors": []object{{"message": err.Error()}}}, nil)
		return
	}
	operation := document.Operations[0]
	h.Requests = append(h.Requests, "graphql "+operation.Name)
	q := query{hub: h, document: document, variables: map[string]any{}}
	for _, variable := range operation.VariableDefinitions {
		if value, given := request.Variables[variable.Variable]; given {
			q.variables[variable.Variable] = value
		} else {
			q.variables[variable.Variable], _ = variable.DefaultValue.Value(nil)
		}
	}
	root := object{"__typename": "Query"}
	for name, resolve := range roots {
		root[name] = func(a arguments) any { return resolve(h, a) }
	}
	answer := object{"data": q.pick(root, operation.SelectionSet)}
	if len(q.errors) > 0 {
		answer["errors"] = q.errors
	}
	reply(w, answer, nil)
}

type query struct {
	hub       *Hub
	document  *ast.QueryDocument
	variables map[string]any
	errors    []object
}

// pick gives as much of a value as was asked for.
func (q *query) pick(value any, selections ast.SelectionSet) any {
	switch value := value.(type) {
	case error:
		kind := "UNPROCESSABLE"
		if failure, is := value.(refusal); is && failure.status == http.StatusNotFound { //nolint:errorlint // never wrapped
			kind = "NOT_FOUND"
		}
		q.errors = append(q.errors, object{"type": kind, "message": value.Error()})
		return nil
	case []object:
		list := []any{}
		for _, item := range value {
			list = append(list, q.pick(item, selections))
		}
		return list
	case object:
		picked := object{}
		q.fill(picked, value, selections)
		return picked
	}
	return value
}

func (q *query) fill(picked, node object, selections ast.SelectionSet) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			if selection.TypeCondition == node["__typename"] {
				q.fill(picked, node, selection.SelectionSet)
			}
		case *ast.FragmentSpread:
			if fragment := q.document.Fragments.ForName(selection.Name); fragment.TypeCondition == node["__typename"] {
				q.fill(picked, node, fragment.SelectionSet)
			}
		case *ast.Field:
			value, known := node[selection.Name]
			if !known {
				value = fmt.Errorf("this GitHub has no field %s on %v", selection.Name, node["__typename"])
				q.hub.t.Error(value)
			}
			if resolve, is := value.(resolver); is {
				given := arguments{}
				for _, argument := range selection.Arguments {
					given[argument.Name], _ = argument.Value.Value(q.variables)
				}
				value = resolve(given)
			}
			picked[selection.Alias] = q.pick(value, selection.SelectionSet)
		}
	}
}
