# The one instance of nixpkgs. It allows NVIDIA's licences and no other unfree one.
#
# `cudaSupport` and `cudaCapabilities` stay unset: with 6.1 in that list the CUDA 13 set fails an
# assertion, so one instance could not serve Pascal and Ada. build.rs picks the targets instead.
{
  inputs,
  lib,
  pkgs,
  system,
  ...
}:
import inputs.nixpkgs {
  inherit system;
  overlays = [ inputs.rust-overlay.overlays.default ];
  config = {
    # `_cuda` makes no promise of stability: check it when nixpkgs is updated.
    allowUnfreePredicate =
      package: lib.getName package == "nvidia-x11" || pkgs._cuda.lib.allowUnfreeCudaPredicate package;
    nvidia.acceptLicense = true;
  };
}
