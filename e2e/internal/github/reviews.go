package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// Review is a submitted review of a pull request.
type Review struct {
	Author      string `json:"-"`
	Commit      string `json:"commit_id"`
	Event, Body string
	Comments    []LineComment
}

// LineComment is a part of a review.
type LineComment struct {
	Path, Side, Body string
	Line             int
}

// Reviewing is what has been submitted on a pull request, and how the next review is taken.
type Reviewing struct {
	Reviews []Review
	NoPatch bool // its files are too large for GitHub to show, so no line takes a comment
	// Before and After, if set, run once around the storing of a review. The client then gets a gateway's error.
	Before, After func()
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

func (p *Pull) showsLine(commit string, c LineComment) bool {
	patch := p.repo.Git("-c", "core.quotePath=false", "diff", "--find-renames", p.Base+"..."+commit)
	file := regexp.MustCompile(`(?ms)^\+\+\+ b/` + regexp.QuoteMeta(c.Path) + `\t?\n(.*?)(?:^diff --git |\z)`).FindString(patch)
	for _, hunk := range hunkHeader.FindAllStringSubmatch(file, -1) {
		first, _ := strconv.Atoi(hunk[1])
		if count, _ := strconv.Atoi(cmp.Or(hunk[2], "1")); first <= c.Line && c.Line < first+count {
			return !p.NoPatch && c.Side == "RIGHT"
		}
	}
	return false
}

//nolint:staticcheck // GitHub's words
func (p *Pull) vetReview(review Review) error {
	if _, err := p.repo.tryGit("merge-base", "--is-ancestor", review.Commit, p.Commit()); err != nil {
		return errors.New("The commitOID is not part of the pull request")
	} else if review.Event != "COMMENT" && review.Author == p.Author {
		return errors.New("Review Can not approve or request changes on your own pull request")
	} else if utf8.RuneCountInString(review.Body) > 65536 {
		return errors.New("Body is too long (maximum is 65536 characters)")
	}
	for _, comment := range review.Comments {
		if !p.showsLine(review.Commit, comment) {
			return errors.New("Line could not be resolved")
		}
	}
	return nil
}

func (p *Pull) reviewAnswer(i int) object {
	review := p.Reviews[i]
	return object{
		"id": i + 1, "user": object{"login": review.Author}, "body": review.Body, "state": "COMMENTED", "commit_id": review.Commit,
		"html_url": fmt.Sprintf("%s/pull/%d#pullrequestreview-%d", p.repo.url(), p.Number, i+1),
	}
}

func interrupts(hook *func()) bool {
	run := *hook
	if *hook = nil; run != nil {
		run()
	}
	return run != nil
}

func init() {
	onPull := func(handle func(*Pull, *http.Request) (any, error)) func(*Repo, *http.Request) (any, error) {
		return func(r *Repo, request *http.Request) (any, error) {
			number, _ := strconv.Atoi(request.PathValue("number"))
			if pull := r.Pull(number); pull != nil {
				return handle(pull, request)
			}
			return nil, errNotFound
		}
	}
	routes["GET /repos/{owner}/{name}/pulls/{number}/reviews"] = onPull(func(p *Pull, request *http.Request) (any, error) {
		size, _ := strconv.Atoi(cmp.Or(request.FormValue("per_page"), "30"))
		page, _ := strconv.Atoi(cmp.Or(request.FormValue("page"), "1"))
		answer := []object{}
		for i := (page - 1) * size; i < min(page*size, len(p.Reviews)); i++ {
			answer = append(answer, p.reviewAnswer(i))
		}
		return answer, nil
	})
	routes["POST /repos/{owner}/{name}/pulls/{number}/reviews"] = onPull(func(p *Pull, request *http.Request) (any, error) {
		badGateway := refusal{http.StatusBadGateway, "Server Error"}
		review := Review{Author: p.repo.hub.Viewer, Commit: p.Commit()}
		if err := json.NewDecoder(request.Body).Decode(&review); err != nil {
			return nil, err
		} else if err := p.vetReview(review); err != nil {
			return nil, err
		} else if interrupts(&p.Before) {
			return nil, badGateway
		}
		if p.Reviews = append(p.Reviews, review); interrupts(&p.After) {
			return nil, badGateway
		}
		return p.reviewAnswer(len(p.Reviews) - 1), nil
	})
}
