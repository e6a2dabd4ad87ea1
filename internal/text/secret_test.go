package text

import (
	"strings"
	"testing"
)

func TestSecretsAreFoundAndRedacted(t *testing.T) {
	const value = "q7Zp2Lm9Xw4Rt8Vb1Nc6Hs3Kd5Jf0GyAe"
	for _, around := range []string{
		"ghp_%", "sk-ant-api03-%", "xoxb-%", "postgres://me:%@db/x", "Authorization: Bearer %", "export API_KEY=%", `{"password": "%"}`,
		"The staging password is %.", "aws_secret_access_key = %", "curl -u me:% host", "deploy --token %", "**Token:** %",
		"docker login -u me -p % host", "sshpass -p % ssh host", "redis-cli -h host -a % ping", "mongosh -u me -p %",
		"-----BEGIN RSA PRIVATE KEY-----\n%\n-----END RSA PRIVATE KEY-----",
	} {
		s := strings.Replace(around, "%", value, 1)
		if _, found := Secret(s); !found || strings.Contains(Redact(s), value) {
			t.Errorf("%q is redacted as %q", s, Redact(s))
		}
	}
}

func TestTalkOfSecretsIsNoSecret(t *testing.T) {
	for _, s := range []string{
		"The password is stored in 1Password", "API_KEY=$DEPLOY_KEY", "token: <your token>", "The token is refreshed hourly",
		"postgres://user:password@host/db", "commit 3f786850e387550fdab836ed7e6dc881de23001b", "The signing key is 32-byte",
		"task-scheduler-for-nightly-builds", "secret = os.environ['X1']", "docker login host && docker run -p 8080:80 web",
		"docker run --name mongo -p 27017:27017 mongo", "sshpass -p $PASSWORD ssh -p 2222 host",
	} {
		if kind, found := Secret(s); found || Redact(s) != s {
			t.Errorf("%q is taken for %s", s, kind)
		}
	}
}
