package checks

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

type junitFault struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Class    string       `xml:"classname,attr"`
	Name     string       `xml:"name,attr"`
	Status   string       `xml:"status,attr"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	Skipped  *junitFault  `xml:"skipped"`
}

// readJUnit counts the cases, since producers disagree on what a suite's totals mean.
func readJUnit(report []byte, _ specs.Score) (reading, error) {
	decoder := xml.NewDecoder(strings.NewReader(text.Clean(string(report))))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	s, suites := &suite{}, 0
	for {
		token, err := decoder.Token()
		if start, is := token.(xml.StartElement); is && start.Name.Local == "testcase" {
			var c junitCase
			err = decoder.DecodeElement(&c, &start)
			s.count(c)
		} else if is && strings.HasPrefix(start.Name.Local, "testsuite") {
			suites++
		}
		switch {
		case errors.Is(err, io.EOF) && suites == 0:
			return nil, errors.New("there is no JUnit XML; write it to $LOOPGATE_REPORT, or name its file in report")
		case errors.Is(err, io.EOF):
			return s, nil
		case err != nil:
			return nil, fmt.Errorf("the report is not whole JUnit XML: %w", err)
		}
	}
}

func (s *suite) count(c junitCase) {
	name := strings.TrimSpace(c.Class + " " + c.Name)
	switch faults := append(c.Failures, c.Errors...); {
	case len(faults) > 0 && faults[0].Message == "collection failure":
		s.fail(name, "", faults[0].Text)
		s.addBroken(name, faults[0].Text)
		s.crash = name + " could not be collected"
	case c.Skipped != nil && c.Skipped.Type == "todo": // Node also gives the failure of such a test
		s.skipped++
		s.add(name, state.TestSkipped, "")
	case len(faults) > 0:
		cause, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(faults[0].Message, faults[0].Text)), "\n")
		// pytest lists a failed test again if its teardown fails too.
		if !strings.HasPrefix(cause, "failed on teardown") || len(s.failures) == 0 || s.failures[len(s.failures)-1] != name {
			s.failed++
			s.fail(name, cause, cmp.Or(faults[0].Text, cause))
			message := strings.TrimPrefix(strings.TrimSpace(faults[0].Text), cause)
			if !strings.HasSuffix(cause, "::"+c.Name) { // PHPUnit starts with the name
				message = cause + "\n" + message
			}
			s.add(name, state.TestFailed, message)
		}
	case c.Skipped != nil || c.Status == "notrun" || c.Status == "disabled":
		s.skipped++
		s.add(name, state.TestSkipped, "")
	default:
		s.passed++
		s.add(name, state.TestPassed, "")
	}
}
