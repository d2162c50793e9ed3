# nixGL's NVIDIA wrapper for each driver in nix/drivers.toml, by version.
#
# nixGL's own outputs will not do. Its `auto` set is impure and misreads the open module's version,
# and it passes the driver a `kernel` argument that nixpkgs no longer takes. So it is called here
# with a driver that is ready made, and with nothing that only its Mesa wrappers need.
{
  inputs,
  lib,
  pkgs,
  system,
  ...
}:
let
  nixGL = import "${inputs.nixgl}/nixGL.nix";

  wrapperFor =
    version: hash:
    let
      release = pkgs.linuxPackages.nvidiaPackages.mkDriver {
        inherit version;
        sha256_64bit = hash;
        useSettings = false;
        usePersistenced = false;
      };
      libraries = (release.driver or release).override { libsOnly = true; };
      unused = lib.mapAttrs (_: _: null) (builtins.functionArgs nixGL);
      used = {
        inherit (pkgs) lib libglvnd runtimeShell;
        nvidiaVersion = version;
        nvidiaHash = hash;
        enable32bits = false;
        writeTextFile = file: pkgs.writeTextFile (removeAttrs file [ "checkPhase" ]);
        linuxPackages.nvidia_x11.override = _: { overrideAttrs = _: { override = _: libraries; }; };
      };
    in
    (nixGL (unused // used)).nixGLNvidia;
in
lib.mapAttrs wrapperFor ((lib.importTOML ../drivers.toml).${system} or { })
