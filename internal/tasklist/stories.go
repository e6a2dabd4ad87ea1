package tasklist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
)

var jsonStart = text.Pattern(`^\s*(?:\[\s*)?\{\s*["}]`)

// isJSON leaves out a file with an object on each line, which is a task on each line.
func isJSON(source string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(source), "\n")
	return jsonStart().MatchString(source) && (rest == "" || !json.Valid([]byte(first)))
}

// member is a value in a JSON object or array. A map would lose their order and their places.
type member struct {
	key    string
	value  json.RawMessage
	offset int
}

// members takes valid JSON apart. A value that is neither an object nor an array has none.
func (m member) members() (all []member) {
	decoder := json.NewDecoder(strings.NewReader(string(m.value)))
	opening, _ := decoder.Token()
	for _, nests := opening.(json.Delim); nests && decoder.More(); {
		var next member
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			next.key, _ = key.(string)
		}
		if decoder.Decode(&next.value) != nil {
			break
		}
		next.offset = m.offset + int(decoder.InputOffset()) - len(next.value)
		all = append(all, next)
	}
	return all
}

// String is a string's text, or any other value as it was written. It is empty for null.
func (m member) String() string {
	var s string
	if json.Unmarshal(m.value, &s) != nil {
		s = string(m.value)
	}
	return strings.TrimSpace(text.Clean(s))
}

func (m member) isArray() bool { return len(m.value) > 0 && m.value[0] == '[' }

// take removes and returns the first of these keys that has a value.
func take(fields *[]member, keys ...string) member {
	for _, key := range keys {
		if i := slices.IndexFunc(*fields, func(m member) bool { return m.key == key && m.String() != "" }); i >= 0 {
			found := (*fields)[i]
			*fields = slices.Delete(*fields, i, i+1)
			return found
		}
	}
	return member{}
}

// fromStories writes a prd.json as a checklist, in the order of priority, and gives for each line that of the JSON.
func fromStories(source string) (lines []string, origin []int, err error) {
	lineAt := func(offset int) int { return 1 + strings.Count(source[:min(offset, len(source))], "\n") }
	file := member{offset: len(source) - len(strings.TrimLeft(source, " \t\r\n"))}
	if err := json.Unmarshal([]byte(source), &file.value); err != nil {
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			err = fmt.Errorf("line %d: this is not valid JSON: %w", lineAt(int(syntax.Offset)), err)
		}
		return nil, nil, err
	}
	stories, about := file, []member(nil)
	if !file.isArray() {
		about = file.members()
		stories = take(&about, "userStories", "user_stories", "stories", "tasks", "features")
	}
	if !stories.isArray() {
		return nil, nil, errors.New(`it has no "userStories" list, which is where a JSON file's tasks go`)
	}
	write := func(from member, markdown string) {
		number := lineAt(from.offset)
		for line := range strings.SplitSeq(markdown, "\n") {
			lines, origin = append(lines, line), append(origin, number)
		}
	}
	if title := take(&about, "title", "project", "name"); title.value != nil {
		write(title, "# "+text.Line(title.String())+"\n")
	}
	for _, field := range about {
		write(field, strings.TrimPrefix(describe(field), "\n"))
	}
	write(stories, "\n## Stories\n")
	list := stories.members()
	slices.SortStableFunc(list, func(a, b member) int { return cmp.Compare(priority(a), priority(b)) })
	for _, story := range list {
		write(story, checkboxFor(story))
	}
	write(stories, "")
	return lines, origin, nil
}

func priority(story member) float64 {
	fields := story.members()
	if number, err := strconv.ParseFloat(take(&fields, "priority").String(), 64); err == nil {
		return number
	}
	return math.Inf(1)
}

func checkboxFor(story member) string {
	fields, mark := story.members(), " "
	if len(fields) == 0 && story.value[0] == '"' {
		return "- [ ] " + text.Line(story.String())
	}
	take(&fields, "priority")
	switch cmp.Or(take(&fields, "passes", "complete", "completed", "done").String(), strings.ToLower(take(&fields, "status").String())) {
	case "true", "done", "complete", "completed":
		mark = "x"
	case "cancelled", "canceled", "skipped":
		mark = "-"
	}
	title := strings.Trim(take(&fields, "id").String()+": "+take(&fields, "title", "name", "description").String(), ": ")
	criteria := take(&fields, "acceptanceCriteria", "acceptance_criteria")
	out := fmt.Sprintf("- [%s] %s", mark, text.Line(title))
	for _, field := range fields {
		out += describe(field)
	}
	rules := criteria.members()
	if !criteria.isArray() {
		rules = []member{criteria}
	}
	for _, rule := range rules {
		if words := criterion(rule); words != "" {
			out += "\ndone when: " + text.Line(words)
		}
	}
	return strings.ReplaceAll(out, "\n", "\n  ")
}

// criterion puts one that is an object in words. Its last result is left out, since a checker could take that for its own.
func criterion(rule member) string {
	fields := rule.members()
	words := take(&fields, "text", "description", "criterion", "title").String()
	if words == "" {
		return rule.String()
	}
	if id := take(&fields, "id").String(); id != "" {
		words = id + ": " + words
	}
	for _, field := range fields {
		if field.String() != "" && !slices.Contains([]string{"passes", "lastRun"}, field.key) {
			words += fmt.Sprintf(" (%s: %s)", field.key, field)
		}
	}
	return words
}

// describe gives a field its own line. Text of several lines is fenced, so that none of them is read as a task or a check.
func describe(field member) string {
	value := field.String()
	switch {
	case value == "" || value == "[]":
		return ""
	case strings.Contains(value, "\n"):
		marks := mdfile.Backticks(value, 3)
		return fmt.Sprintf("\n%s:\n%s\n%s\n%[2]s", text.Line(field.key), marks, value)
	}
	return fmt.Sprintf("\n%s: %s", text.Line(field.key), value)
}
