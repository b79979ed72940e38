package sandbox

import (
	"cmp"
	"net/http"
	"strings"
	"time"
)

// The one OAuth client and identity pool of a sandbox. They protect nothing.
const (
	OAuthClientID     = "sandbox-client"
	OAuthClientSecret = "sandbox-client-secret"
	IdentityPoolID    = "pool-sandbox"
	// TokenPath is the token endpoint of the stand-in for the user's own identity provider.
	TokenPath = "/oauth/token"
	// ExchangePath is where Confluent's security token service trades that provider's token for one of its own.
	ExchangePath = "/sts/v1/oauth2/token"
)

// The tokens are always the same and never expire, so there is nothing to store.
const (
	externalToken = "sandbox-external-token"
	cloudToken    = "sandbox-sts-token"
	tokenSeconds  = 900
	accessToken   = "urn:ietf:params:oauth:token-type:access_token"
)

func isSignIn(path string) bool { return path == TokenPath || path == ExchangePath }

// routeSignIns adds the two routes that take no key.
func (s *Server) routeSignIns(mux *http.ServeMux) {
	for path, h := range map[string]handler{TokenPath: s.issueToken, ExchangePath: exchangeToken} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			answer := h(&call{Request: r})
			if answer.status == http.StatusTooManyRequests {
				w.Header().Set("Retry-After", "1")
			}
			send(w, r, answer)
		})
	}
}

func oauthError(status int, code string) reply { return reply{status, object{"error": code}} }

func (s *Server) issueToken(c *call) reply {
	switch {
	case time.Since(s.chaos.lastSignIn) < s.chaos.SignInInterval:
		return oauthError(http.StatusTooManyRequests, "too_many_requests")
	case c.PostFormValue("grant_type") != "client_credentials":
		return oauthError(http.StatusBadRequest, "unsupported_grant_type")
	case c.PostFormValue("client_id") != OAuthClientID || c.PostFormValue("client_secret") != OAuthClientSecret:
		return oauthError(http.StatusUnauthorized, "invalid_client")
	}
	s.chaos.lastSignIn = time.Now()
	return ok(object{"access_token": externalToken, "token_type": "Bearer", "expires_in": tokenSeconds})
}

func exchangeToken(c *call) reply {
	switch {
	case c.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:token-exchange":
		return oauthError(http.StatusBadRequest, "unsupported_grant_type")
	case c.PostFormValue("subject_token") != externalToken || c.PostFormValue("identity_pool_id") != IdentityPoolID:
		return oauthError(http.StatusBadRequest, "invalid_request")
	}
	return ok(object{
		"access_token": cloudToken, "issued_token_type": accessToken, "token_type": "Bearer", "expires_in": tokenSeconds,
	})
}

// bearerKey returns the key that a request's token stands for, or nil. The exchanged token is as good as a Cloud key,
// and the external one, with its identity pool, as a key of the cluster or registry that the request names.
func bearerKey(r *http.Request) *key {
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	target := cmp.Or(r.PathValue("cluster"), r.Header.Get("Target-Sr-Cluster"))
	switch {
	case !isBearer:
		return nil
	case token == cloudToken:
		return &key{}
	case token == externalToken && target != "" && r.Header.Get("Confluent-Identity-Pool-Id") == IdentityPoolID:
		return &key{APIKey: APIKey{Resource: target}}
	}
	return nil
}
