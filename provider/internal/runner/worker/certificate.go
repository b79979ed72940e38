package worker

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"sync"
	"time"
)

// clientCertificate is the only one that workers accept. Its key never leaves this process's memory.
//
// It takes the place of go-plugin's AutoMTLS, which makes a slow P-521 key for each start. Workers still make their
// own certificates, and announce them in the handshake.
var clientCertificate = sync.OnceValues(func() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    []string{"localhost"},
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		// It must outlast a server that runs for years, and a clock that is set back.
		NotBefore: time.Now().AddDate(-1, 0, 0),
		NotAfter:  time.Now().AddDate(30, 0, 0),

		IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
})

// mutualTLS returns our side's settings for one worker, to which go-plugin adds that worker's certificate as the only
// root, and the variable that makes the worker demand ours.
func mutualTLS() (config *tls.Config, variable string, err error) {
	certificate, err := clientCertificate()
	if err != nil {
		return nil, "", err
	}
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})
	config = &tls.Config{
		Certificates: []tls.Certificate{certificate}, ServerName: "localhost", MinVersion: tls.VersionTLS12,
	}
	return config, "PLUGIN_CLIENT_CERT=" + string(public), nil
}
