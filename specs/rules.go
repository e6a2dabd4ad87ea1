package specs

import "slices"

// WithRules returns a spec file with these rules in the place of its own. As with Update, the rest keeps its form.
func WithRules(file string, data []byte, rules []string) ([]byte, error) {
	doc, err := readDocument(file, data)
	if err != nil {
		return nil, err
	}
	spec, err := doc.spec()
	if err != nil {
		return nil, err
	}
	spec.Rules = rules
	all := settings(spec)
	at := slices.IndexFunc(all, func(s setting) bool { return s.key == "rules" })
	next := doc.with(all[at], at)
	if next == nil {
		return nil, &Error{File: file, Message: "rules cannot be rewritten safely; edit it by hand"}
	}
	return doc.encoding.encode(next.text), nil
}
