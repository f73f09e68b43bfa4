package kit

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// settings say where the referee is, and who this bot is.
type settings struct {
	address     string
	token       string
	practice    string
	credentials credentials.TransportCredentials
}

func settingsFromEnv() (settings, error) {
	s := settings{
		address:     env("BRISCA_ADDRESS"),
		token:       env("BRISCA_TOKEN"),
		practice:    env("BRISCA_PRACTICE"),
		credentials: insecure.NewCredentials(),
	}
	if !regexp.MustCompile(`^(unix:.+|[^/\s]+:\d+)$`).MatchString(s.address) {
		return s, errors.New("set BRISCA_ADDRESS to the referee's HOST:PORT, or let `brisca run` start this bot")
	}
	if !regexp.MustCompile(`^[ -~]+$`).MatchString(s.token) {
		return s, errors.New("set BRISCA_TOKEN to the token that the organiser gave you")
	}
	if ca := env("BRISCA_CA"); ca != "" {
		var err error
		if s.credentials, err = credentials.NewClientTLSFromFile(ca, ""); err != nil {
			return s, fmt.Errorf("BRISCA_CA must name a PEM certificate file: %w", err)
		}
		return s, nil
	}
	switch strings.ToLower(env("BRISCA_TLS")) {
	case "1", "true", "yes", "on":
		s.credentials = credentials.NewTLS(&tls.Config{})
	case "", "0", "false", "no", "off":
	default:
		return s, errors.New("BRISCA_TLS must be 1 or 0")
	}
	return s, nil
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// dial needs no rule about proxies: Go uses none for a local address.
func (s settings) dial() (*grpc.ClientConn, error) {
	target := s.address
	if !strings.HasPrefix(target, "unix:") {
		target = "passthrough:///" + target
	}
	return grpc.NewClient(target,
		grpc.WithTransportCredentials(s.credentials),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 20 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(16<<20)),
	)
}
