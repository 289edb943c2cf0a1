//! Machine code: making it with Cranelift, calling it, and the calls that it makes back.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use tetris_sdk::Simd;

use super::frame::Frame;
use super::ir::Program;
use super::layout::Layout;
use super::scalar::Emitter;

/// It returns false if it bails out.
type Entry = unsafe extern "C" fn(&mut Frame) -> bool;

pub struct Code {
    module: ManuallyDrop<JITModule>,
    entry: Entry,
    /// The code holds the addresses of its tables.
    _tables: (Program, Vec<Vec<i64>>),
}

/// The processor's instructions, within the cap of `ARENA_SIMD`. An error if Cranelift has no
/// back end for it.
fn target() -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    let verify = if cfg!(test) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("unwind_info", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    let mut isa = cranelift_native::builder()?;
    if cfg!(target_arch = "x86_64") {
        let avx512 = ["bitalg", "dq", "f", "vbmi", "vl"].map(|name| format!("has_avx512{name}"));
        let avx = ["has_avx", "has_avx2", "has_fma"].map(String::from);
        let capped = match Simd::current() {
            Simd::Avx512 => Vec::new(),
            Simd::Avx2 => avx512.into(),
            _ => [&avx512[..], &avx].concat(),
        };
        for name in capped {
            isa.set(&name, "false").map_err(|error| error.to_string())?;
        }
    }
    isa.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}

impl Code {
    pub fn new(program: Program, layout: &Layout, generate: fn(Emitter)) -> Result<Self, String> {
        let mut module = JITModule::new(JITBuilder::with_isa(target()?, default_libcall_names()));
        let mut context = module.make_context();
        context.func.signature.params.push(AbiParam::new(types::I64));
        context.func.signature.returns.push(AbiParam::new(types::I8));
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let mut tables = Vec::new();
        generate(Emitter::new(&mut builder, &program, layout, &mut tables));
        builder.seal_all_blocks();
        builder.finalize(module.target_config());
        let failed = |error| format!("{error:?}");
        let id = module.declare_anonymous_function(&context.func.signature).map_err(failed)?;
        module.define_function(id, &mut context).map_err(failed)?;
        module.finalize_definitions().map_err(failed)?;
        // SAFETY: the function was just made with this signature, in the platform's convention.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) };
        Ok(Self { module: ManuallyDrop::new(module), entry, _tables: (program, tables) })
    }

    /// The program's results, or `None` if it bails out.
    ///
    /// # Safety
    /// The frame's runtime has the layout and the families that the code was made for.
    #[inline]
    pub(super) unsafe fn run(&self, frame: &mut Frame) -> Option<[i64; 3]> {
        // SAFETY: generated code reads the frame, its tables, and lists that the heap never drops. It
        // writes the frame's results, the registers, and arrays that are reachable from its variables,
        // which no collection frees. It has checked or clamped every index.
        unsafe { (self.entry)(frame) }.then_some(frame.results)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the module is taken once, and `entry`, the only pointer into it, ends here too.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}
