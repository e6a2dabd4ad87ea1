package integrity

import (
	"slices"
	"strings"

	"loopgate/internal/text"
)

// claim is what an assertion says, whichever library spells it and whatever its message.
type claim struct{ relation, operands string }

// relations gives the relation and the number of operands for an assertion's name, less "assert" and "to".
var relations = map[string]struct {
	name     string
	operands int
}{
	"": {"holds", 1}, "ok": {"holds", 1}, "true": {"holds", 1}, "truthy": {"holds", 1}, "betruthy": {"holds", 1},
	"false": {"fails", 1}, "falsy": {"fails", 1}, "befalsy": {"fails", 1},
	"nil": {"null", 1}, "null": {"null", 1}, "isnone": {"null", 1}, "noerror": {"null", 1}, "benull": {"null", 1},
	"notnil": {"set", 1}, "notnull": {"set", 1}, "isnotnone": {"set", 1}, "error": {"set", 1},
	"equal": {"==", 2}, "equals": {"==", 2}, "eq": {"==", 2}, "deepequal": {"==", 2}, "equalvalues": {"alike", 2},
	"strictequal": {"===", 2}, "deepstrictequal": {"deep", 2}, "is": {"===", 2}, "be": {"===", 2}, "same": {"===", 2}, "exactly": {"===", 2},
	"notequal": {"!=", 2}, "notequals": {"!=", 2}, "ne": {"!=", 2}, "in": {"in", 2}, "notin": {"not in", 2},
	"len": {"len", 2}, "havelength": {"len", 2}, "contains": {"contains", 2}, "notcontains": {"lacks", 2}, "match": {"match", 2},
}

var (
	assertionHead = text.Pattern(`^(?:(?:self|Assert|Assertions)\.)?assert_?(\w*?)!?$|^(?:assert|require|t)\.(\w+)$`)
	expectHead    = text.Pattern(`^expect\(\)\.to(\w+)$`)
	message       = text.Pattern(`^(msg=)?(f?""|fmt\.Sprintf\()`)
)

// claimOf reads an assertion. It reports false for one that it does not know.
func (l *language) claimOf(s stmt) (claim, bool) {
	if l == python && len(s) > 1 && s[0].is("assert") {
		return l.condition(s[1:]), true
	}
	if head, _, _ := s.cut("as"); l == python && s.at(0).is("with") && s.at(-1).block && len(s) <= 8 && head.at(3).is("raises", "assertRaises") && head.at(4).opens("(") {
		return raising(head[4].items)
	}
	if len(s) < 2 || !s.at(-1).opens("(") || len(s) > 5 {
		return claim{}, false
	}
	args, head := s.at(-1).items, s[:len(s)-1]
	m := assertionHead().FindStringSubmatch(head.code())
	if s[0].is("expect") && len(head) == 4 && s[1].opens("(") && len(s[1].items) == 1 {
		args = append(slices.Clone(s[1].items), args...)
		m = expectHead().FindStringSubmatch("expect()" + head[2:].code())
	}
	if m == nil {
		return claim{}, false
	}
	name := strings.ToLower(strings.Join(m[1:], ""))
	if l == golang && len(args) > 0 {
		name, args = strings.TrimSuffix(name, "f"), args[1:]
	}
	relation, known := relations[name]
	if !known || len(args) < relation.operands {
		return claim{}, false
	}
	if extra := args[relation.operands:]; len(extra) > 0 {
		first, last := message().MatchString(args[0].code()), message().MatchString(extra[0].code())
		switch {
		case l == java && first && !last && len(extra) == 1 && !extra[0][0].isValue(): // JUnit 4 has the message first
			args = args[1:]
		case !last:
			return claim{}, false
		}
	}
	switch relation.name {
	case "holds":
		return l.condition(args[0]), true
	case "fails":
		return claim{"fails", args[0].source()}, true
	case "null", "set":
		return l.related(map[string]string{"null": "===", "set": "!=="}[relation.name], args[0], words("null")), true
	case "len":
		return l.related("===", stmt{{kind: word, text: "len"}, newGroup("(", false, args[:1])}, args[1]), true
	}
	return l.related(relation.name, args[0], args[1]), true
}

// raising reads the arguments of pytest.raises.
func raising(args []stmt) (claim, bool) {
	switch {
	case len(args) == 1:
		return claim{"raises", args[0].source()}, true
	case len(args) == 2 && args[1][0].is("match"):
		return claim{"raises matching", args[0].source() + "\x00" + args[1].source()}, true
	}
	return claim{}, false
}

func (l *language) condition(s stmt) claim {
	if s.index("and", "or", "&&", "||", "if", "?", "<", ">", "<=") >= 0 {
		return claim{"holds", s.source()}
	}
	left, operator, right := s.cut("==", "===", "!=", "!==", "is", "in")
	switch {
	case s.at(0).is("not", "!") && operator == nil:
		return claim{"fails", s[1:].source()}
	case operator == nil || len(left) == 0 || len(right) == 0 || s.at(0).is("not", "!") || right.index("==", "!=", "is", "in") >= 0:
		return claim{"holds", s.source()}
	case operator[0].is("is") && right[0].is("not"):
		return l.related("!==", left, right[1:])
	case operator[0].is("is"), l == java && operator[0].is("=="):
		return l.related("===", left, right)
	case left.at(-1).is("not"):
		return l.related("not in", left[:len(left)-1], right)
	}
	return l.related(operator[0].text, left, right)
}

func (l *language) related(relation string, a, b stmt) claim {
	var sides []string
	for _, side := range []stmt{a, b} {
		spelled := side.source()
		if len(side) == 1 && side[0].is("nil", "None") {
			spelled = "null"
		} else if side.at(-1).is("length") && side.at(-2).is(".") {
			spelled = "len(" + side[:len(side)-2].source() + ")"
		}
		sides = append(sides, spelled)
	}
	if slices.Contains([]string{"==", "===", "deep", "alike", "!=", "!=="}, relation) {
		slices.Sort(sides)
	}
	// Where types are checked, there is one way to equal a constant.
	typed := l == golang || l == java || l == rust
	if typed && slices.ContainsFunc(sides, func(s string) bool { return s == "null" || strings.HasPrefix(s, "len(") }) {
		relation = strings.NewReplacer("===", "==", "!==", "!=").Replace(relation)
	}
	c := claim{relation, strings.Join(sides, "\x00")}
	if weaker := c.truth(); typed && relation == "==" && weaker != c {
		return weaker
	}
	return c
}

// truth turns "x equals true" into "x holds".
func (c claim) truth() claim {
	a, b, _ := strings.Cut(c.operands, "\x00")
	for _, sides := range [][2]string{{a, b}, {b, a}} {
		if relation := map[string]string{"true": "holds", "false": "fails"}[strings.ToLower(sides[0])]; relation != "" {
			return claim{relation, sides[1]}
		}
	}
	return c
}

// implied lists a claim, and the weaker ones that follow from it.
func (c claim) implied() []claim {
	all := []claim{c}
	weaker := map[string][]string{"===": {"deep", "==", "alike"}, "deep": {"==", "alike"}, "==": {"alike"}}[c.relation]
	for _, relation := range weaker {
		all = append(all, claim{relation, c.operands})
	}
	if weaker != nil {
		all = append(all, c.truth())
	}
	if exception, match, _ := strings.Cut(c.operands, "\x00"); strings.HasPrefix(c.relation, "raises") {
		all = append(all, claim{"raises", exception})
		if strings.HasSuffix(exception, "Error") {
			all = append(all, claim{"raises matching", "Exception\x00" + match}, claim{"raises", "Exception"})
		}
	}
	return all
}

// asClaims writes the assertions of both blocks as their claims. A new one that is stricter than an old one is written as that.
func (l *language) asClaims(old, next []stmt) (_, _ []stmt) {
	unmet := map[claim]int{}
	spell := func(block []stmt, pick func(claim) claim) []stmt {
		return rewrite(block, true, func(s stmt, _ bool) []stmt {
			if c, ok := l.claimOf(s); ok {
				c = pick(c)
				spelled := append(words("assert", c.relation), &node{kind: literal, text: c.operands})
				if s.at(-1).block {
					spelled = append(spelled, s.at(-1))
				}
				s = spelled
			}
			return []stmt{s}
		})
	}
	old = spell(old, func(c claim) claim {
		unmet[c]++
		return c
	})
	return old, spell(next, func(c claim) claim {
		for _, weaker := range c.implied() {
			if unmet[weaker] > 0 {
				unmet[weaker]--
				return weaker
			}
		}
		return c
	})
}
