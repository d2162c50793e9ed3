//! Squares some numbers on the first card.

use std::error::Error;
use std::process::ExitCode;

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg, sys};
use cudarc::nvrtc::Ptx;

static KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/square.fatbin"));

fn square(values: &[f32]) -> Result<Vec<f32>, Box<dyn Error>> {
    if KERNELS.is_empty() {
        return Err("this build is for no card: name one with CRUCIBLE_SM".into());
    }
    // SAFETY: this loads NVIDIA's library. Without the check, the first call would panic.
    if !unsafe { sys::is_culib_present() } {
        return Err("there is no libcuda: install NVIDIA's driver".into());
    }

    let context = CudaContext::new(0)?;
    let module = context.load_module(Ptx::from_binary(KERNELS.to_vec()))?;
    let kernel = module.load_function("square")?;
    let stream = context.default_stream();
    let mut on_card = stream.clone_htod(values)?;
    let count = u32::try_from(values.len())?;

    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&mut on_card).arg(&count);
    // SAFETY: these are the kernel's arguments, and it touches only the first `count` values.
    unsafe { launch.launch(LaunchConfig::for_num_elems(count)) }?;
    Ok(stream.clone_dtoh(&on_card)?)
}

fn main() -> ExitCode {
    match square(&[1.0, 2.0, 3.0, 4.0]) {
        Ok(squares) => {
            println!("{squares:?}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("squares: {error}");
            ExitCode::FAILURE
        }
    }
}
