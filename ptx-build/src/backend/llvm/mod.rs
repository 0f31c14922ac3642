//! A module of LLVM IR, with the few operations that the build needs.
//!
//! A [`Module`] owns everything in it, and only methods that take `&mut self` or `self` delete
//! anything. A [`Value`] borrows its module, and so is always live. Every `unsafe` call here relies on
//! that, and on a check of the value's kind where LLVM needs a particular one.

mod api;
mod value;

pub use api::load;
pub use value::{Callee, Kind, Value};

use api::*;
use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};
use std::{iter, slice};

/// One of LLVM's functions that give the next element of a list, or null at its end.
type Next = unsafe fn(Ref) -> Ref;

/// The machine to generate code for.
pub struct Target<'a> {
    /// The name in symbols and files. A CPU's is that of its instruction set in `samebits-device`.
    pub name: &'static str,
    pub triple: &'a str,
    pub cpu: &'a str,
    pub features: &'a str,
}

/// LLVM's `LLVMCodeGenFileType`.
pub enum FileType {
    /// Assembly language, which for the GPU is PTX.
    Assembly,
    Object,
}

/// A module in a context of its own, so that each can be on another thread.
pub struct Module {
    context: Ref,
    module: Ref,
    machine: Ref,
    /// Whether to run the SLP vectoriser, which packs neighbouring operations into vectors.
    has_vectors: bool,
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("no name holds a NUL")
}

/// Turns the status and message that a call leaves into a result.
///
/// # Safety
///
/// If `call` returns other than 0, it must have stored a C string.
unsafe fn checked(call: impl FnOnce(*mut *const c_char) -> i32) -> Result<(), String> {
    let mut message = null();
    // SAFETY: a call that failed has stored a C string in `message`.
    if call(&mut message) == 0 { Ok(()) } else { Err(unsafe { error_text(message) }) }
}

/// # Safety
///
/// `message` must point to a C string.
unsafe fn error_text(message: *const c_char) -> String {
    // SAFETY: the string is live and ends in a NUL, and is copied at once.
    format!("LLVM: {}", unsafe { CStr::from_ptr(message) }.to_string_lossy())
}

/// Copies and frees a memory buffer.
///
/// # Safety
///
/// `buffer` must be a live LLVM memory buffer, and must not be used afterwards.
unsafe fn take_bytes(buffer: Ref) -> Vec<u8> {
    // SAFETY: the buffer is live, and its bytes are copied before it is freed.
    unsafe {
        let start = LLVMGetBufferStart(buffer).cast::<u8>();
        let bytes = slice::from_raw_parts(start, LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

impl Module {
    /// Links some files of bitcode, which may have been compiled for another target.
    pub fn link(files: &[Vec<u8>], target: &Target) -> Result<Self, String> {
        // `LLVMCodeGenLevelAggressive`, `LLVMRelocPIC` and `LLVMCodeModelDefault`.
        const O3: i32 = 3;
        const PIC: i32 = 2;
        const MODEL: i32 = 0;
        let [triple, cpu, features] = [target.triple, target.cpu, target.features].map(c_string);
        // SAFETY: each reference is used once LLVM has made it. Parsing takes over its buffer, and
        // linking the module that it adds.
        unsafe {
            let mut back_end = null_mut();
            checked(|message| LLVMGetTargetFromTriple(triple.as_ptr(), &mut back_end, message))?;
            let [triple, cpu, features] = [&triple, &cpu, &features].map(|text| text.as_ptr());
            let machine = LLVMCreateTargetMachine(back_end, triple, cpu, features, O3, PIC, MODEL);
            let (context, has_vectors) = (LLVMContextCreate(), target.triple != super::GPU_TARGET);
            let mut all = Self { context, module: null_mut(), machine, has_vectors };
            for file in files {
                let (bytes, name) = (file.as_ptr().cast(), c"".as_ptr());
                let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, file.len(), name);
                let mut module = null_mut();
                checked(|message| LLVMParseIRInContext(all.context, buffer, &mut module, message))?;
                let earlier = std::mem::replace(&mut all.module, module);
                // A declaration that nothing uses would make another file's function change its name.
                all.run("strip-dead-prototypes")?;
                if !earlier.is_null() && LLVMLinkModules2(module, earlier) != 0 {
                    return Err("LLVM cannot link the kernels' bitcode".into());
                }
            }
            if all.module.is_null() {
                return Err("the compiler made no bitcode".into());
            }
            let layout = LLVMCreateTargetDataLayout(machine);
            LLVMSetModuleDataLayout(all.module, layout);
            LLVMDisposeTargetData(layout);
            LLVMSetTarget(all.module, triple);
            Ok(all)
        }
    }

    /// The module as a file that [`link`](Self::link) reads, if it is well formed.
    pub fn bitcode(&self) -> Result<Vec<u8>, String> {
        const RETURN_STATUS: i32 = 2;
        // SAFETY: `self.module` is live, a failed verification stores a message, and the buffer is new.
        unsafe {
            checked(|message| LLVMVerifyModule(self.module, RETURN_STATUS, message))?;
            Ok(take_bytes(LLVMWriteBitcodeToMemoryBuffer(self.module)))
        }
    }

    /// The functions, and the declarations of those that are elsewhere.
    pub fn functions(&self) -> impl Iterator<Item = Value<'_>> {
        // SAFETY: the two functions walk this module's list of functions.
        unsafe { self.list(LLVMGetFirstFunction(self.module), LLVMGetNextFunction) }
    }

    /// The statics and constants, and the declarations of those that are elsewhere.
    pub fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        // SAFETY: the two functions walk this module's list of globals.
        unsafe { self.list(LLVMGetFirstGlobal(self.module), LLVMGetNextGlobal) }
    }

    /// Every function's instructions.
    pub fn instructions(&self) -> impl Iterator<Item = Value<'_>> {
        self.functions().flat_map(Value::instructions)
    }

    /// The function or variable of a name.
    pub fn get(&self, name: &str) -> Option<Value<'_>> {
        self.functions().chain(self.variables()).find(|value| value.name() == name)
    }

    /// # Safety
    ///
    /// `first` must be null or a value of this module, whose list `next` follows.
    unsafe fn list(&self, first: Ref, next: Next) -> impl Iterator<Item = Value<'_>> {
        // SAFETY: the list is this module's, and `&self` keeps its values from being deleted.
        unsafe { follow(first, next).map(|raw| Value::new(self, raw)) }
    }

    /// Exports a C string.
    pub fn add_text(&self, name: &str, text: &[u8]) {
        // SAFETY: the module is live, LLVM copies the text, and the global has its initialiser's type.
        unsafe {
            let value =
                LLVMConstStringInContext2(self.context, text.as_ptr().cast(), text.len(), 0);
            let global = LLVMAddGlobal(self.module, LLVMTypeOf(value), c_string(name).as_ptr());
            LLVMSetInitializer(global, value);
            LLVMSetGlobalConstant(global, 1);
        }
    }

    /// Deletes all that the named functions and variables do not need, and exports only those.
    pub fn keep_only(&mut self, is_kept: impl Fn(&str) -> bool) -> Result<(), String> {
        for value in self.functions().chain(self.variables()).filter(|value| value.is_defined()) {
            if value.name().starts_with("llvm.") {
                // A list of `#[used]` statics, which under this name would keep them.
                value.rename("unused");
            }
            if !is_kept(&value.name()) {
                value.make_internal();
            }
        }
        self.run("globaldce")
    }

    /// Runs a pipeline of passes, written as for LLVM's `opt`.
    pub fn run(&mut self, passes: &str) -> Result<(), String> {
        // SAFETY: passes may delete values, but `&mut self` shows that none is borrowed. Taking an
        // error's message consumes the error.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            LLVMPassBuilderOptionsSetSLPVectorization(options, self.has_vectors.into());
            let error =
                LLVMRunPasses(self.module, c_string(passes).as_ptr(), self.machine, options);
            LLVMDisposePassBuilderOptions(options);
            if error.is_null() { Ok(()) } else { Err(error_text(LLVMGetErrorMessage(error))) }
        }
    }

    /// Deletes the line tables.
    pub fn strip(&mut self) {
        // SAFETY: this deletes values, but `&mut self` shows that none is borrowed.
        unsafe { LLVMStripModuleDebugInfo(self.module) };
    }

    /// Deletes what `global_asm!` declared.
    pub fn clear_assembly(&mut self) {
        // SAFETY: the module is live, and the text is empty, as its length says.
        unsafe { LLVMSetModuleInlineAsm2(self.module, c"".as_ptr(), 0) }
    }

    /// Generates the target's code.
    pub fn emit(self, file_type: FileType) -> Result<Vec<u8>, String> {
        let (machine, module, kind) = (self.machine, self.module, file_type as i32);
        let mut buffer = null_mut();
        // SAFETY: `self` is consumed, so no value is borrowed. The call makes the buffer unless it fails.
        unsafe {
            checked(|why| {
                LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, why, &mut buffer)
            })?;
            Ok(take_bytes(buffer))
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the context or the machine. The context deletes the module.
        unsafe {
            LLVMContextDispose(self.context);
            LLVMDisposeTargetMachine(self.machine);
        }
    }
}

/// # Safety
///
/// `first` must be null or on a list that `next` follows, and that stays while the iterator is used.
unsafe fn follow(first: Ref, next: Next) -> impl Iterator<Item = Ref> {
    let present = |raw: Ref| (!raw.is_null()).then_some(raw);
    // SAFETY: `raw` is not null, and is on the list that `next` follows.
    iter::successors(present(first), move |&raw| present(unsafe { next(raw) }))
}
