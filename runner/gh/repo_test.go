package gh

import "testing"

func TestParseAddress(t *testing.T) {
	repo := Repo{"github.com", "team", "repo"}
	for address, want := range map[string]Repo{
		"https://github.com/team/repo": repo, "https://me:token@GitHub.com/team/repo.git/": repo,
		"git@github.com:team/repo.git": repo, "git@github.com:/team/repo": repo, "ssh://git@github.com:22/team/repo.git": repo,
		"work:team/repo.js.git": {"work", "team", "repo.js"},
		"/srv/team/repo.git":    {}, "../repo": {}, "file:///team/repo": {}, "https://gitlab.com/group/team/repo": {},
	} {
		if got, _ := parseAddress(address); got != want {
			t.Errorf("%s is read as %v, want %v", address, got, want)
		}
	}
}
