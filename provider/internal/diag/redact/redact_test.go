package redact_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumi-bulkhead/bulkhead/provider/internal/diag/redact"
)

func TestText(t *testing.T) {
	for _, c := range []struct {
		text, want string
		secrets    []string
	}{
		{"xa/b+c dx", "x[secret]x", []string{"a/b+c d"}},
		{"?p=a%2Fb%2Bc+d /a%2Fb+c%20d", "?p=[secret] /[secret]", []string{"a/b+c d"}},
		{`{"p":"a\"b\u003cc-d"}`, `{"p":"[secret]"}`, []string{`a"b<c-d`}},
		{"aHVudGVyMg==", "[secret]", []string{"hunter2"}},
		{`"hunter2\n"`, `"[secret]\n"`, []string{"hunter2\n"}},
		{"hunter2-and-more", "[secret]", []string{"hunter2", "hunter2-and-more"}},
		{"hunter2 secret", "[secret] [secret]", []string{"hunter2", "secret"}},
		{"Kafka key K", "Kafka key [secret]", []string{"K"}},
		{"  line-two-of-a-key", "  [secret]", []string{"line-one-of-a-key\nline-two-of-a-key"}},
		{"Authorization: Basic S0VZOlNFQ1JFVA==", "Authorization: Basic [secret]", nil},
		{"https://me:p@w@host/x https://token@host", "https://[secret]@host/x https://[secret]@host", nil},
		{"postgres://me:pw@host/x abfss://data@account", "postgres://me:[secret]@host/x abfss://data@account", nil},
		{`{"url":"https://host","by":"a@b"}`, `{"url":"https://host","by":"a@b"}`, nil},
		{`{"url":"https://host:443","by":"a@b"}`, `{"url":"https://host:443","by":"a@b"}`, nil},
		{`https://me:p"w,@host`, "https://[secret]@host", nil},
		{`{"password":"hunter2"} password`, `{"[secret]":"[secret]"} [secret]`, []string{"password"}},
		{"access_token=Bearer eyJhbGciOiJSUzI1", "access_token=[secret] [secret]", nil},
		{"was [secret] before", "was [secret] before", []string{"secret"}},
		{"abcdef-ghijkl", "[secret]", []string{"abcdef-gh", "ef-ghijkl"}},
		{"Basic clusters at http://host:80/a@b", "Basic clusters at http://host:80/a@b", []string{"", " "}},
	} {
		assert.Equal(t, c.want, redact.Text(c.text, c.secrets))
	}
}

func TestFieldsAreMaskedByName(t *testing.T) {
	for text, want := range map[string]string{
		`{"id":"K1","secret":"a\"b\\","name":"x"}`:      `{"id":"K1","secret":"[secret]","name":"x"}`,
		`{"clientSecret" : "s", "apiKey": "k"}`:         `{"clientSecret" : "[secret]", "apiKey": "[secret]"}`,
		`{Id:K1 Secret:s3 Name:x} map[token:t id:1]`:    `{Id:K1 Secret:[secret] Name:x} map[token:[secret] id:1]`,
		`bad secret: arn:secret:db at http://token:80`:  `bad secret: arn:secret:db at http://token:80`,
		`Spec{Secret:"s3", Name:"x"}`:                   `Spec{Secret:"[secret]", Name:"x"}`,
		`required username='u' password='p w';`:         `required username='u' password='[secret]';`,
		`/token?client_secret=s3&scope=a db.password=p`: `/token?client_secret=[secret]&scope=a db.password=[secret]`,
		`{"access_token":"cut in the mid`:               `{"access_token":"[secret]`,
		`"secret": is required, and {"secret":""}`:      `"secret": is required, and {"secret":""}`,
		`{"secret_name":"tls","key":"retention.ms"}`:    `{"secret_name":"tls","key":"retention.ms"}`,
	} {
		assert.Equal(t, want, redact.Text(text, nil, "api_key"))
	}
}

// Each layer of a provider may quote the error of the one below.
func TestAnyDepthOfEscaping(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, `\`, "'", "\n", " ", "<", "&", "é", ":", ",", "}", "a"}
	reply := func(field, secret string) string {
		text, err := json.Marshal(map[string]string{field: secret, "zone": "east"})
		require.NoError(t, err)
		return string(text)
	}
	for range 200 {
		secret := "hunter"
		for range random.IntN(6) {
			secret += pieces[random.IntN(len(pieces))]
		}
		named, unnamed := reply("secret", secret), reply("other", secret+"2")
		wantNamed, wantUnnamed := reply("secret", redact.Mask), reply("other", redact.Mask)
		for range 6 {
			require.Equal(t, wantNamed, redact.Text(named, nil))
			require.Equal(t, wantUnnamed, redact.Text(unnamed, []string{secret + "2"}))
			for _, text := range []*string{&named, &unnamed, &wantNamed, &wantUnnamed} {
				*text = fmt.Sprintf("failed: %q", *text)
			}
		}
	}
}
