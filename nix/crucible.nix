# crucible, as `lib.mkFlake` is told of it. docs/nix-lib.md explains each setting.
self: {
  inherit self;
  root = ../.;
  testSources = [ "docs/chart.md" ];

  apps = [
    "doctor"
    "probe"
  ];
  diagnostics = [
    "chart"
    "doctor"
    "which"
  ];

  # Pinned, because a node's own `parallel` may be the unrelated one from moreutils.
  runtimeInputs = pkgs: [ pkgs.parallel ];
  # A node's own ssh and git come first: they know its configuration, its agents and its users.
  fallbackInputs = pkgs: [
    pkgs.gitMinimal
    pkgs.openssh
    pkgs.perl
    pkgs.rsync
  ];

  buildArgs = pkgs: {
    nativeBuildInputs = [ pkgs.installShellFiles ];
    postInstall = ''
      for kind in bash fish zsh; do
        "$out/bin/crucible" completions "$kind" >"crucible.$kind"
        installShellCompletion --cmd crucible "--$kind" "crucible.$kind"
      done
      "$out/bin/crucible" man >crucible.1
      installManPage crucible.1
    '';
  };

  shells.burn = import ./burn-shell.nix;
}
