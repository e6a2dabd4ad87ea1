package git

import (
	"context"
	"fmt"
	"strings"
)

// mirror is what a workspace's .git copies from the user's repository. It has no remote, hook or stash.
type mirror struct{ config, refs string }

// mirroredSettings decide how files read, and who commits.
const mirroredSettings = `^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)|user\.(name|email)|filter\.lfs\.[a-z]+|filter\..+\.(clean|smudge))$`

func (r *Repo) readMirror(ctx context.Context) (*mirror, error) {
	refs, err := r.git().text(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	if refs != "" {
		refs += "\n"
	}
	settings, err := r.git().optional(ctx, "config", "-z", "--get-regexp", mirroredSettings)
	if err != nil {
		return nil, err
	}
	var config strings.Builder
	if r.format == "sha256" {
		config.WriteString("[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n")
	} else {
		config.WriteString("[core]\n\trepositoryformatversion = 0\n")
	}
	config.WriteString("[core]\n\tbare = false\n[gc]\n\tauto = 0\n[commit]\n\tgpgsign = false\n" +
		"[user]\n\tname = loopgate\n\temail = loopgate@localhost\n")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, setting := range split(settings, "\x00") {
		name, value, valued := strings.Cut(setting, "\n")
		if !valued {
			value = "true"
		}
		dot := strings.LastIndexByte(name, '.')
		section := name[:dot]
		if filter, is := strings.CutPrefix(section, "filter."); is {
			section = `filter "` + escape.Replace(filter) + `"`
		}
		fmt.Fprintf(&config, "[%s]\n\t%s = \"%s\"\n", section, name[dot+1:], escape.Replace(value))
	}
	return &mirror{config.String(), refs}, nil
}
