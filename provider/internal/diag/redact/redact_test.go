package redact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
		{"Basic clusters at http://host:80/a@b", "Basic clusters at http://host:80/a@b", []string{"", " "}},
	} {
		assert.Equal(t, c.want, redact.Text(c.text, c.secrets))
	}
}
