{
  # Where crucible's flake is, such as "git+https://HOST/OWNER/crucible".
  inputs.crucible.url = "flake:crucible";

  outputs =
    { self, crucible }:
    crucible.lib.mkFlake {
      inherit self;
      root = ./.;
    };
}
