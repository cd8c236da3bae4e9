package redact

import (
	"strings"
	"testing"
)

// Values are put together here so that no scanner takes this file for a leak.
var random = strings.Repeat("Zq7x", 10)

func TestSecretsGo(t *testing.T) {
	for _, c := range [][3]string{ // before, secret, after
		{"token ", "gh" + "p_" + random, " works"},
		{"", "github_" + "pat_" + random, ""},
		{"use ", "sk-" + "ant-api03-" + random, "."},
		{"", "sk_" + "live_" + random, ""},
		{"id ", "AK" + "IA" + strings.Repeat("Q7", 8), ""},
		{"", "AI" + "za" + random, ""},
		{"", "xox" + "b-1234-" + random, ""},
		{"", "glp" + "at-" + random, ""},
		{"", "np" + "m_" + random, ""},
		{"jwt ", "ey" + "J" + random + "." + random + "." + random, " end"},
		{"a ", "-----BEGIN RSA " + "PRIVATE KEY-----\n" + random + "\n-----END RSA " + "PRIVATE KEY-----", " b"},
		{"cut ", "-----BEGIN " + "PRIVATE KEY-----\n" + random, ""},
		{"postgres://app:", "p@ss", "@db.example/app"},
		{"https://", random, "@git.example/x"},
		{`curl -H "Authorization: Bearer `, "abc", `" x`},
		{"curl -s -u me:", "swordfish", " x"},
		{"mysql -u root -p", "swordfish", " db"},
		{"export DB_PASSWORD=", "swordfish", " && run"},
		{"AWS_SECRET_ACCESS_KEY=", random + "/+", ""},
		{"aws_secret_access_key = ", random, ""},
		{"password: ", "swordfish", "\nuser: me"},
		{`{"apiKey": "`, "two words", `"}`},
		{`{\"client_secret\":\"`, "abcdef", `\"}`},
		{"deploy --api-key ", random, " now"},
		{"https://x.example/?access_token=", "abcdef", "&page=2"},
		{"docker login -u me -p ", "swordfish", " registry.example"},
		{"redis-cli -h db -a ", "swordfish", " ping"},
		{"machine git.example\n  login me\n  password ", "swordfish", "\n"},
		{"Server=db;Uid=me;Pwd=", "swordfish", ";"},
		{"https://x.example/a?sv=1&sig=", random + "%3D", "&sp=r"},
		{"&X-Amz-Signature=", random, ""},
		{"<password>", "two words", "</password>"},
		{"/bot", "123456789:" + "AA" + random, "/getMe"},
		{"数据库密码：", "swordfish", "，别忘了"},
		{"OPENAI_KEY=", random, " make"},
		{"the password is ", "hunter22", "."},
	} {
		if got, want := Text(c[0]+c[1]+c[2]), c[0]+Mark+c[2]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"staging listens on 6543",
		"syntax error: unexpected token: EOF",
		"token := lexer.Next()",
		"if token == nil {",
		"password: string",
		"max_tokens: 4096",
		"the token is expired",
		"export API_KEY=$API_KEY and TOKEN=${CI_TOKEN}",
		"pass --token <your-token> to log in",
		"use the --password flag",
		"--- PASS: TestToken (0.01s)",
		"commit 3f786850e387550fdab836ed7e6dc881de23001b",
		"git@github.com:me/repo.git and https://example.com:8080/a@b",
		"a task-runner-with-a-very-long-name-2 and sk-learn-compatible-estimators",
		"PWD=/home/me OLDPWD=/tmp;PWD=/srv",
		"docker login --password-stdin; docker run -p 80:80 web",
		"the login and password fields",
		"<password>${env.PASSWORD}</password>",
		"STRIPE_PUBLIC_KEY=" + random + " SSH_KEY=/home/me/keys/deploy2026 CACHE_KEY=linux-go-modules-2026-01",
		"密码：不能为空",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestPrivateSpans(t *testing.T) {
	for text, want := range map[string]string{
		"a<private>x</private>b<PRIVATE>y\nz</Private>c": "abc",
		"a<private>x<private>y</private>z</private>b":    "ab",
		"a<private>never closed":                         "a",
	} {
		if got := Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	got, err := JSON([]byte(`{"n": 1.50, "password": "swordfish", "notes": ["a<private>x</private>", {"token": "$TOKEN"}]}`))
	if want := `{"n":1.50,"notes":["a",{"token":"$TOKEN"}],"password":"[REDACTED]"}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "password='a b' ", "<private>x</private>", "curl -u a:b ", "://a:b@"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, around string) {
		if got := Text(around + " gh" + "p_" + random + " " + around); strings.Contains(got, random) && !strings.Contains(around, random) {
			t.Errorf("the token is still in %q", got)
		}
	})
}
