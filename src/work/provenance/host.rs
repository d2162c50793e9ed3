//! What a record says of the system and the driver. The Burn probe includes this file by path.

use std::fs;

use crate::formats::record::Machine;

pub fn system() -> Machine {
    let system = rustix::system::uname();
    let [name, release] = [system.sysname(), system.release()].map(|part| part.to_string_lossy());
    Machine {
        architecture: Some(std::env::consts::ARCH.to_owned()),
        os: os_name(),
        kernel: Some(format!("{name} {release}")),
        ..Machine::default()
    }
}

/// Adds the libcuda that this process has loaded, its route and its version.
pub fn with_driver(machine: Machine) -> Machine {
    let libcuda = loaded_libcuda();
    let announced = std::env::var("CRUCIBLE_DRIVER_ROUTE").ok();
    Machine {
        driver: (libcuda.as_deref().and_then(version_in_name))
            .or_else(|| Some(read("/sys/module/nvidia/version")?.trim().to_owned())),
        libcuda_route: (libcuda.as_deref())
            .and_then(|libcuda| route(libcuda, announced.as_deref()))
            .map(str::to_owned),
        libcuda,
        ..machine
    }
}

/// The file of the libcuda that this process has loaded, with links followed.
pub fn loaded_libcuda() -> Option<String> {
    mapped_libcuda(&read("/proc/self/maps")?)
}

fn read(path: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}

fn os_name() -> Option<String> {
    if cfg!(target_os = "macos") {
        return Some("macOS".to_owned());
    }
    let release = read("/etc/os-release").or_else(|| read("/usr/lib/os-release"))?;
    let name = (release.lines()).find_map(|line| line.strip_prefix("PRETTY_NAME="))?;
    Some(shlex::split(name)?.join(" "))
}

/// An upgrade may have removed the file since it was mapped.
fn mapped_libcuda(maps: &str) -> Option<String> {
    maps.lines()
        .filter_map(|line| Some(&line[line.find('/')?..]))
        .map(|path| path.trim_end_matches(" (deleted)"))
        .find(|path| (path.rsplit('/').next()).is_some_and(|name| name.starts_with("libcuda.so")))
        .map(str::to_owned)
}

/// `580.178.04` from `libcuda.so.580.178.04`. WSL2's `libcuda.so.1.1` names no driver.
fn version_in_name(libcuda: &str) -> Option<String> {
    let (_, version) = libcuda.rsplit_once("/libcuda.so.")?;
    let (branch, _) = version.split_once('.')?;
    (branch.parse::<u32>().ok()? >= 100).then(|| version.to_owned())
}

/// The route that the flake's launcher announced, unless the loaded file contradicts it.
fn route(libcuda: &str, announced: Option<&str>) -> Option<&'static str> {
    match (announced, libcuda.starts_with("/nix/store/")) {
        (Some("nixgl"), true) => Some("nixgl"),
        (Some("host"), _) => Some("host"),
        (None, false) => Some("system"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_mapped_libcuda_and_its_version() {
        let maps = "\
7f00-7f01 rw-p 00000000 00:00 0 \n\
7f01-7f02 r-xp 00000000 08:01 11   /opt/libcuda.so.d/libcudart.so.12\n\
7f02-7f03 r-xp 00000000 08:01 12   /my libs/libcuda.so.580.178.04 (deleted)\n";
        let libcuda = mapped_libcuda(maps).unwrap();
        assert_eq!(libcuda, "/my libs/libcuda.so.580.178.04");
        assert_eq!(version_in_name(&libcuda).unwrap(), "580.178.04");
        assert_eq!(version_in_name("/usr/lib/wsl/lib/libcuda.so.1.1"), None);
        assert_eq!(mapped_libcuda("7f00-7f01 r-xp 0 0 1 /lib/libc.so.6"), None);
    }

    #[test]
    fn a_route_that_the_loaded_file_contradicts_is_unknown() {
        let (store, apt) = (
            "/nix/store/a-nvidia/lib/libcuda.so.1",
            "/usr/lib/libcuda.so.1",
        );
        assert_eq!(route(store, Some("nixgl")), Some("nixgl"));
        assert_eq!(route(apt, Some("host")), Some("host"));
        assert_eq!(route(apt, None), Some("system"));
        assert_eq!(route(apt, Some("nixgl")), None);
        assert_eq!(route(store, None), None);
    }
}
