package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

const (
	mostComments     = 100
	longestQuotation = 4 << 10
)

// quoteComments checks each comment's place, and gives it an id and its code. Later rounds move the lines, so the code
// is what the agents can go by.
func (s *session) quoteComments(ctx context.Context, drafts *state.Comments) (*state.Comments, error) {
	if drafts == nil || len(*drafts) == 0 {
		return nil, nil
	}
	if s.run.Land == state.LandByPolicy {
		return nil, refuse("no agent acts on a comment in run %s; give a note alone", s.run.ID)
	}
	if len(*drafts) > mostComments {
		return nil, refuse("there are over %d comments; send the most important first", mostComments)
	}
	var comments state.Comments
	for _, comment := range *drafts {
		var err error
		if comment.Text, err = cleanNote(comment.Text); err != nil {
			return nil, err
		}
		if comment.Code, err = s.quote(ctx, &comment); err != nil {
			return nil, err
		}
		comments = append(comments, comment)
	}
	return new(s.identify(comments)), nil
}

// identify gives each comment an id that the ledger lacks.
func (s *session) identify(comments state.Comments) state.Comments {
	number, taken := 0, s.run.Ledger
	if review := s.run.CodeReview(); review != nil { // a fix has its findings in the ledger
		taken = slices.Concat(taken, review.Findings)
	}
	for i := range comments {
		for comments[i].ID = ""; comments[i].ID == "" || taken.Find(comments[i].ID) != nil; {
			number++
			comments[i].ID = fmt.Sprintf("C%d", number)
		}
	}
	return comments
}

func (s *session) quote(ctx context.Context, c *state.Comment) (string, error) {
	content, err := s.Repo.Read(ctx, s.run.Tip, c.File, 0)
	if c.Old || errors.Is(err, fs.ErrNotExist) { // a deleted file has only old lines
		c.Old = true
		content, err = s.readOld(ctx, c.File)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", refuse("the work of run %s has no file %s; `loopgate diff %[1]s` shows what it changed", s.run.ID, c.File)
	} else if err != nil {
		return "", err
	}
	lines := strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	last := max(c.Line, c.EndLine)
	if c.Line < 1 || last > len(lines) {
		return "", refuse("%s is not there: the file has %s", c.Place(), state.Plural(len(lines), "line"))
	}
	var code strings.Builder
	for number := c.Line; number <= last; number++ {
		fmt.Fprintf(&code, "%d  %s\n", number, strings.TrimSuffix(lines[number-1], "\r"))
	}
	return text.Ends(s.secrets.Mask(text.Clean(strings.TrimSuffix(code.String(), "\n"))), longestQuotation), nil
}

// readOld reads a file as it was before the run, under whatever name it had.
func (s *session) readOld(ctx context.Context, name string) ([]byte, error) {
	from, to := s.run.Compared(s.run.Tip)
	changes, err := s.Repo.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if change.Path == name && change.OldPath != "" {
			return s.Repo.Read(ctx, from, change.OldPath, 0)
		}
	}
	return s.Repo.Read(ctx, from, name, 0)
}
