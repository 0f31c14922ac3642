//! Bindings to LLVM's C interface, loaded at run time from the library that rustc itself uses.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "the names and arguments are LLVM's")]

use libloading::Library;
use std::env::consts::DLL_SUFFIX;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::sync::OnceLock;

/// Any of LLVM's opaque references.
pub type Ref = *mut c_void;
type Text = *const c_char;

static API: OnceLock<Api> = OnceLock::new();

/// Loads the toolchain's LLVM, and initialises its code generators for the GPU and for the CPU of a
/// target triple, which is x86-64 or AArch64.
pub fn load(sysroot: &Path, triple: &str) -> Result<(), String> {
    let back_ends = ["NVPTX", if triple.starts_with("x86_64") { "X86" } else { "AArch64" }];
    let folder = sysroot.join("lib");
    let files = folder.read_dir().into_iter().flatten().flatten();
    let is_llvm = |name: &str| name.starts_with(&format!("libLLVM{DLL_SUFFIX}"));
    let mut files = files.filter(|file| file.file_name().to_str().is_some_and(is_llvm));
    let file = files.next().ok_or(format!(
        "{} has no libLLVM, which makes the kernels' machine code. Use a Rust toolchain from \
         rustup, and on Windows build under WSL",
        folder.display()
    ))?;
    // SAFETY: LLVM's initialisers have no preconditions, and the signatures are those of its headers.
    let start = || unsafe {
        // The library is leaked, so that the function pointers stay valid.
        let library = Box::leak(Box::new(Library::new(file.path())?));
        for back_end in back_ends {
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
                library.get::<unsafe extern "C" fn()>(format!("LLVMInitialize{back_end}{part}"))?();
            }
        }
        Api::of(library)
    };
    let api = start().map_err(|error| format!("cannot use {}: {error}", file.path().display()))?;
    API.get_or_init(|| api);
    Ok(())
}

macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        struct Api {
            $($name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        impl Api {
            unsafe fn of(library: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: the caller passes LLVM, whose headers declare these signatures.
                Ok(Self { $($name: unsafe { *library.get(stringify!($name))? },)* })
            }
        }

        $(pub unsafe fn $name($($argument: $type),*) $(-> $result)? {
            // SAFETY: the caller keeps LLVM's rules for this function.
            unsafe { (API.get().expect("LLVM is loaded").$name)($($argument),*) }
        })*
    };
}

functions! {
    LLVMContextCreate() -> Ref;
    LLVMContextDispose(context: Ref);
    LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes: Text, len: usize, name: Text) -> Ref;
    LLVMGetBufferStart(buffer: Ref) -> Text;
    LLVMGetBufferSize(buffer: Ref) -> usize;
    LLVMDisposeMemoryBuffer(buffer: Ref);
    LLVMGetErrorMessage(error: Ref) -> Text;

    LLVMParseIRInContext(context: Ref, buffer: Ref, module: *mut Ref, message: *mut Text) -> c_int;
    LLVMWriteBitcodeToMemoryBuffer(module: Ref) -> Ref;
    LLVMLinkModules2(into: Ref, from: Ref) -> c_int;
    LLVMVerifyModule(module: Ref, action: c_int, message: *mut Text) -> c_int;
    LLVMStripModuleDebugInfo(module: Ref) -> c_int;
    LLVMSetModuleInlineAsm2(module: Ref, text: Text, len: usize);
    LLVMSetTarget(module: Ref, triple: Text);
    LLVMSetModuleDataLayout(module: Ref, layout: Ref);

    LLVMGetTargetFromTriple(triple: Text, target: *mut Ref, message: *mut Text) -> c_int;
    LLVMCreateTargetMachine(target: Ref, triple: Text, cpu: Text, features: Text, level: c_int, relocation: c_int, code_model: c_int) -> Ref;
    LLVMDisposeTargetMachine(machine: Ref);
    LLVMCreateTargetDataLayout(machine: Ref) -> Ref;
    LLVMDisposeTargetData(layout: Ref);
    LLVMTargetMachineEmitToMemoryBuffer(machine: Ref, module: Ref, kind: c_int, message: *mut Text, buffer: *mut Ref) -> c_int;
    LLVMCreatePassBuilderOptions() -> Ref;
    LLVMPassBuilderOptionsSetSLPVectorization(options: Ref, on: c_int);
    LLVMDisposePassBuilderOptions(options: Ref);
    LLVMRunPasses(module: Ref, passes: Text, machine: Ref, options: Ref) -> Ref;

    LLVMGetFirstFunction(module: Ref) -> Ref;
    LLVMGetNextFunction(function: Ref) -> Ref;
    LLVMGetFirstGlobal(module: Ref) -> Ref;
    LLVMGetNextGlobal(global: Ref) -> Ref;
    LLVMGetFirstBasicBlock(function: Ref) -> Ref;
    LLVMGetNextBasicBlock(block: Ref) -> Ref;
    LLVMGetFirstInstruction(block: Ref) -> Ref;
    LLVMGetNextInstruction(instruction: Ref) -> Ref;
    LLVMGetNamedFunction(module: Ref, name: Text) -> Ref;
    LLVMAddFunction(module: Ref, name: Text, kind: Ref) -> Ref;
    LLVMAddGlobal(module: Ref, kind: Ref, name: Text) -> Ref;

    LLVMGetValueKind(value: Ref) -> c_int;
    LLVMIsAUser(value: Ref) -> Ref;
    LLVMIsConstant(value: Ref) -> c_int;
    LLVMGetValueName2(value: Ref, len: *mut usize) -> Text;
    LLVMSetValueName2(value: Ref, name: Text, len: usize);
    LLVMTypeOf(value: Ref) -> Ref;
    LLVMPrintTypeToString(kind: Ref) -> Text;
    LLVMDisposeMessage(message: Text);
    LLVMFunctionType(result: Ref, arguments: *const Ref, count: c_uint, variadic: c_int) -> Ref;
    LLVMGlobalGetValueType(global: Ref) -> Ref;
    LLVMGetNumOperands(user: Ref) -> c_int;
    LLVMGetOperand(user: Ref, index: c_uint) -> Ref;
    LLVMSetOperand(user: Ref, index: c_uint, value: Ref);
    LLVMReplaceAllUsesWith(old: Ref, new: Ref);
    LLVMGetInstructionOpcode(instruction: Ref) -> c_int;
    LLVMGetInlineAsmAsmString(assembly: Ref, len: *mut usize) -> Text;
    LLVMGetInlineAsm(kind: Ref, text: Text, len: usize, constraints: Text, constraints_len: usize, has_effects: c_int, aligns_stack: c_int, dialect: c_int, can_throw: c_int) -> Ref;
    LLVMGetCalledFunctionType(call: Ref) -> Ref;
    LLVMCanValueUseFastMathFlags(value: Ref) -> c_int;
    LLVMSetFastMathFlags(value: Ref, flags: c_uint);
    LLVMGetDebugLocDirectory(value: Ref, len: *mut c_uint) -> Text;
    LLVMGetDebugLocFilename(value: Ref, len: *mut c_uint) -> Text;
    LLVMGetDebugLocLine(value: Ref) -> c_uint;

    LLVMIsDeclaration(global: Ref) -> c_int;
    LLVMIsGlobalConstant(global: Ref) -> c_int;
    LLVMSetGlobalConstant(global: Ref, on: c_int);
    LLVMSetInitializer(global: Ref, value: Ref);
    LLVMSetLinkage(global: Ref, linkage: c_int);
    LLVMConstStringInContext2(context: Ref, bytes: Text, len: usize, no_null: c_int) -> Ref;
    LLVMConstInt(kind: Ref, value: u64, signed: c_int) -> Ref;
    LLVMGetAsString(constant: Ref, len: *mut usize) -> Text;

    LLVMGetEnumAttributeKindForName(name: Text, len: usize) -> c_uint;
    LLVMCreateEnumAttribute(context: Ref, kind: c_uint, value: u64) -> Ref;
    LLVMCreateStringAttribute(context: Ref, key: Text, key_len: c_uint, value: Text, len: c_uint) -> Ref;
    LLVMAddAttributeAtIndex(function: Ref, index: c_uint, attribute: Ref);
    LLVMRemoveEnumAttributeAtIndex(function: Ref, index: c_uint, kind: c_uint);
    LLVMRemoveCallSiteEnumAttribute(call: Ref, index: c_uint, kind: c_uint);

    LLVMCreateBuilderInContext(context: Ref) -> Ref;
    LLVMDisposeBuilder(builder: Ref);
    LLVMPositionBuilderBefore(builder: Ref, instruction: Ref);
    LLVMBuildCall2(builder: Ref, kind: Ref, function: Ref, arguments: *const Ref, count: c_uint, name: Text) -> Ref;
}
