package cloud

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	iam "google.golang.org/api/iamcredentials/v1"
	"google.golang.org/api/option"
)

// tokens signs in with the first of a token, credentials and the application default credentials, and then
// impersonates a service account if there is one.
func (s Settings) tokens(ctx context.Context) (oauth2.TokenSource, error) {
	if len(s.Scopes) == 0 {
		s.Scopes = []string{iam.CloudPlatformScope}
	}
	own, err := s.ownTokens(ctx)
	if err != nil || s.Impersonate == "" {
		return own, err
	}
	service, err := iam.NewService(ctx, option.WithHTTPClient(s.client(own)), option.WithEndpoint(s.root("iamcredentials", s.IAMEndpoint)))
	if err != nil {
		return nil, err
	}
	request := &iam.GenerateAccessTokenRequest{Scope: s.Scopes}
	for _, delegate := range s.Delegates {
		request.Delegates = append(request.Delegates, accountName(delegate))
	}
	return oauth2.ReuseTokenSource(nil, impersonation{service.Projects.ServiceAccounts, accountName(s.Impersonate), request}), nil
}

func (s Settings) ownTokens(ctx context.Context) (oauth2.TokenSource, error) {
	if s.AccessToken != "" {
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: strings.TrimSpace(string(textOrFile(s.AccessToken)))}), nil
	}
	credentials, err := s.findCredentials(ctx)
	if err != nil {
		return nil, err
	}
	return credentials.TokenSource, nil
}

func (s Settings) findCredentials(ctx context.Context) (*google.Credentials, error) {
	if s.Credentials == "" {
		return google.FindDefaultCredentials(ctx, s.Scopes...)
	}
	text := textOrFile(s.Credentials)
	var file struct{ Type google.CredentialsType }
	if json.Unmarshal(text, &file) != nil {
		return nil, errors.New("the credentials are neither JSON nor the path of a file that holds JSON")
	}
	return google.CredentialsFromJSONWithType(ctx, text, file.Type, s.Scopes...)
}

// textOrFile returns the file that a setting names, or else the setting itself.
func textOrFile(setting string) []byte {
	path := setting
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	}
	if text, err := os.ReadFile(path); err == nil {
		return text
	}
	return []byte(setting)
}

func accountName(email string) string {
	const prefix = "projects/-/serviceAccounts/"
	return prefix + strings.TrimPrefix(email, prefix)
}

// impersonation stands in for Google's impersonate package, which cannot be given a custom endpoint.
type impersonation struct {
	accounts *iam.ProjectsServiceAccountsService
	name     string
	request  *iam.GenerateAccessTokenRequest
}

func (i impersonation) Token() (*oauth2.Token, error) {
	granted, err := i.accounts.GenerateAccessToken(i.name, i.request).Do()
	if err != nil {
		return nil, fmt.Errorf("cannot impersonate %s: %w", i.name, err)
	}
	expiry, err := time.Parse(time.RFC3339, granted.ExpireTime)
	return &oauth2.Token{AccessToken: granted.AccessToken, Expiry: expiry}, err
}
