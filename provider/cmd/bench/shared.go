package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const workspaces = 10

// The universe domain, with the two Google variables of sharedBench.env, keeps the provider on loopback.
const googleWorkspace = `
terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "token" { type = string }

provider "google" {
  project                  = "bench"
  region                   = "us-central1"
  access_token             = var.token
  composer_custom_endpoint = "%s/v1/"
  universe_domain          = "mock.localhost"
  poll_interval            = "1s"
}

resource "google_composer_environment" "this" {
  name = "workspace-%d"
}
`

// sharedMode is one way to run the workspaces.
type sharedMode struct {
	name   string
	served bool
	// tokens is how many different provider configurations the workspaces have among them.
	tokens int
}

var sharedModes = []sharedMode{
	{name: "Unshared", tokens: 1},
	{name: "Shared", served: true, tokens: 1},
	{name: "Shared, no two configured alike", served: true, tokens: workspaces},
}

type sharedBench struct {
	*bench
	tofu, bulkhead, google string
	cloud                  *composerAPI
	env                    []string
}

// benchShared has each workspace apply, plan and destroy, all side by side.
func benchShared(ctx context.Context, b *bench) (table, error) {
	tools := filepath.Join(b.root, ".tools")
	s := &sharedBench{
		bench: b, cloud: new(composerAPI), bulkhead: filepath.Join(b.root, "bin", "bulkhead"),
		tofu: filepath.Join(tools, "bin", "tofu"), google: filepath.Join(tools, "bin", "terraform-provider-google"),
	}
	for _, program := range []string{s.bulkhead, s.tofu, s.google} {
		if _, err := os.Stat(program); err != nil {
			return nil, fmt.Errorf("%w: run `make build tools` in the repository's root", err)
		}
	}
	api := httptest.NewServer(s.cloud)
	defer api.Close()
	if err := s.prepare(ctx, api.URL, filepath.Join(tools, "conda", "plugins")); err != nil {
		return nil, err
	}

	results := make([][]usage, len(sharedModes))
	for run := range b.runs { // The modes take turns, so that a change in the machine's load hits them alike.
		for i, mode := range sharedModes {
			u, err := measure(func() error { return s.run(ctx, mode) })
			if err = errors.Join(err, s.cloud.verify(workspaces)); err != nil {
				return nil, fmt.Errorf("%s: %w", mode.name, err)
			}
			b.say("run %d, %s: %s of CPU, %s, %s", run+1, mode.name, seconds(u.cpu), mebibytes(u.peak), seconds(u.wall))
			results[i] = append(results[i], u)
		}
	}
	return sharedTable(results), nil
}

func sharedTable(results [][]usage) table {
	cpu, peak := func(u usage) time.Duration { return u.cpu }, func(u usage) int64 { return u.peak }
	t := table{{"Mode", "CPU", "Peak memory", "Wall time", "OpenTofu's part", "The providers' part", "The server's part"}}
	for i, runs := range results {
		row := []string{
			sharedModes[i].name,
			fmt.Sprintf("%s (%s)", seconds(median(runs, cpu)), percent(median(runs, cpu), median(results[0], cpu))),
			fmt.Sprintf("%s (%s)", mebibytes(median(runs, peak)), percent(median(runs, peak), median(results[0], peak))),
			seconds(median(runs, func(u usage) time.Duration { return u.wall })),
		}
		for _, name := range []string{"tofu", "terraform-provi", "bulkhead"} {
			row = append(row, seconds(median(runs, func(u usage) time.Duration { return u.programs[name].cpu }))+", "+
				mebibytes(median(runs, func(u usage) int64 { return u.programs[name].atPeak })))
		}
		t = append(t, row)
	}
	return t
}

func (s *sharedBench) workspace(i int) string {
	return filepath.Join(s.dir, fmt.Sprint("workspace-", i))
}

// prepare writes and initializes the workspaces, which is not measured.
func (s *sharedBench) prepare(ctx context.Context, url, mirror string) error {
	config := filepath.Join(s.dir, "tofurc")
	s.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "TF_CLI_CONFIG_FILE=" + config, "TF_IN_AUTOMATION=1", "TF_INPUT=0",
		"BULKHEAD_HOME=" + s.dir, "BULKHEAD_REGISTRY=off",
		"GOOGLE_APPLICATION_CREDENTIALS=" + filepath.Join(s.dir, "absent.json"),
		"GCE_METADATA_HOST=" + strings.TrimPrefix(url, "http://"),
		"HTTP_PROXY=" + url, "HTTPS_PROXY=" + url, // A call to any other host then fails the benchmark.
	}
	text := fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror)
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for i := range workspaces {
		group.Go(func() error {
			if err := os.Mkdir(s.workspace(i), 0o700); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(s.workspace(i), "main.tf"), fmt.Appendf(nil, googleWorkspace, url, i), 0o600); err != nil {
				return err
			}
			return s.command(ctx, i, s.env, "init")
		})
	}
	return group.Wait()
}

func (s *sharedBench) run(ctx context.Context, mode sharedMode) (err error) {
	env := s.env
	if mode.served {
		value, stop, startErr := s.startServer(ctx)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
		env = slices.Concat(env, []string{"TF_REATTACH_PROVIDERS=" + value})
	}
	group, ctx := errgroup.WithContext(ctx)
	for i := range workspaces {
		env := slices.Concat(env, []string{fmt.Sprint("TF_VAR_token=token-", i%mode.tokens)})
		group.Go(func() error {
			for _, args := range [][]string{{"apply", "-auto-approve"}, {"plan", "-detailed-exitcode"}, {"destroy", "-auto-approve"}} {
				if err := s.command(ctx, i, env, args...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *sharedBench) command(ctx context.Context, workspace int, env []string, args ...string) error {
	cmd := exec.CommandContext(ctx, s.tofu, append(args, "-no-color")...)
	cmd.Dir, cmd.Env = s.workspace(workspace), env
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute // It ends its providers.
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("tofu %s: %w\n%s", args[0], err, output)
	}
	return nil
}

// startServer returns the value of TF_REATTACH_PROVIDERS.
func (s *sharedBench) startServer(ctx context.Context) (value string, stop func() error, err error) {
	cmd := exec.CommandContext(ctx, s.bulkhead, "serve", "google", "--json", "--binary", s.google,
		"--pass-env", "GOOGLE_APPLICATION_CREDENTIALS,GCE_METADATA_HOST")
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = s.env, &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, err
	}
	stop = func() error {
		_ = cmd.Cancel() // It may have ended by itself.
		if err := cmd.Wait(); err != nil {
			return fmt.Errorf("bulkhead serve: %w\n%s", err, &stderr)
		}
		return nil
	}
	if value, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		return "", nil, errors.Join(err, stop())
	}
	return strings.TrimSpace(value), stop, nil
}
