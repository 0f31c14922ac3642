//! A function, variable, instruction or constant of a [`Module`].

use super::api::*;
use super::{Module, c_string, follow};
use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::slice;

/// The index of a function's own attributes, as against its arguments'.
const WHOLE_FUNCTION: u32 = u32::MAX;

/// The kinds of value that the build tells apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Variable,
    InlineAssembly,
    /// Any other value that is not an instruction. The kinds that follow are all instructions.
    Other,
    FloatNegation,
    /// Adding, subtracting, multiplying, dividing, or converting from a float.
    FloatArithmetic,
    FloatRemainder,
    UnsignedToFloat,
    SignedToFloat,
    FloatCompare,
    Call,
    Select,
    OtherInstruction,
}

/// The target of a new call instruction.
pub enum Callee<'a> {
    Function(&'a str),
    /// Instructions that have no effect but their result.
    Assembly {
        text: &'a str,
        constraints: &'a str,
    },
}

/// A value of the IR, which is live for as long as its module is borrowed.
#[derive(Clone, Copy)]
pub struct Value<'m> {
    module: &'m Module,
    raw: Ref,
}

/// # Safety
///
/// `start` must be null, or hold `len` bytes.
unsafe fn bytes(start: *const c_char, len: usize) -> Vec<u8> {
    if start.is_null() {
        return vec![];
    }
    // SAFETY: `start` is not null, so it points to `len` bytes.
    unsafe { slice::from_raw_parts(start.cast(), len) }.to_vec()
}

impl<'m> Value<'m> {
    /// # Safety
    ///
    /// `raw` must be a value of that module.
    pub(super) unsafe fn new(module: &'m Module, raw: Ref) -> Self {
        Self { module, raw }
    }

    /// A number that is unique to this value.
    pub fn id(self) -> usize {
        self.raw.addr()
    }

    /// Classifies the value.
    ///
    /// The numbers are those of `LLVMValueKind` and `LLVMOpcode`, which the C interface keeps fixed.
    pub fn kind(self) -> Kind {
        // SAFETY: any value has a kind, and an opcode of 0 unless it is an instruction.
        match unsafe { (LLVMGetValueKind(self.raw), LLVMGetInstructionOpcode(self.raw)) } {
            (5, 0) => Kind::Function,
            (8, 0) => Kind::Variable,
            (23, 0) => Kind::InlineAssembly,
            (_, 0) => Kind::Other,
            (_, 66) => Kind::FloatNegation,
            (_, 9 | 11 | 13 | 16 | 33 | 34 | 37 | 38) => Kind::FloatArithmetic,
            (_, 19) => Kind::FloatRemainder,
            (_, 35) => Kind::UnsignedToFloat,
            (_, 36) => Kind::SignedToFloat,
            (_, 43) => Kind::FloatCompare,
            (_, 45) => Kind::Call,
            (_, 46) => Kind::Select,
            _ => Kind::OtherInstruction,
        }
    }

    fn is_instruction(self) -> bool {
        !matches!(self.kind(), Kind::Function | Kind::Variable | Kind::InlineAssembly | Kind::Other)
    }

    fn is_global(self) -> bool {
        matches!(self.kind(), Kind::Function | Kind::Variable)
    }

    /// The value's symbol name, which is empty if it has none.
    pub fn name(self) -> String {
        let mut len = 0;
        // SAFETY: any value has a name, of the length that LLVM stores.
        let name = unsafe { bytes(LLVMGetValueName2(self.raw, &mut len), len) };
        String::from_utf8_lossy(&name).into()
    }

    /// The value's demangled Rust path.
    pub fn path(self) -> String {
        format!("{:#}", rustc_demangle::demangle(&self.name()))
    }

    /// An LLVM intrinsic's name without its type suffix: `fabs` for `llvm.fabs.f64`.
    pub fn intrinsic(self) -> Option<String> {
        Some(self.name().strip_prefix("llvm.")?.split('.').next()?.to_owned())
    }

    /// Renames a function or variable. If the name is taken, LLVM appends a number.
    pub fn rename(self, name: &str) {
        assert!(self.is_global());
        // SAFETY: a global can have any name.
        unsafe { LLVMSetValueName2(self.raw, name.as_ptr().cast(), name.len()) }
    }

    /// The value's type as IR writes it, such as `i128` or `<4 x double>`.
    pub fn type_name(self) -> String {
        // SAFETY: any value has a type. The text is freed once it is copied.
        unsafe {
            let text = LLVMPrintTypeToString(LLVMTypeOf(self.raw));
            let name = CStr::from_ptr(text).to_string_lossy().into();
            LLVMDisposeMessage(text);
            name
        }
    }

    /// Whether it is `asm!` with instructions in it, which that of `black_box` is not.
    pub fn has_assembly(self) -> bool {
        let mut len = 0;
        if self.kind() == Kind::InlineAssembly {
            // SAFETY: the kind was just checked to be inline assembly.
            unsafe { LLVMGetInlineAsmAsmString(self.raw, &mut len) };
        }
        len > 0
    }

    /// Whether it is a number, an address or the like that is fixed before the program runs.
    pub fn is_constant(self) -> bool {
        // SAFETY: `LLVMIsConstant` accepts any live value.
        unsafe { LLVMIsConstant(self.raw) != 0 }
    }

    /// Whether it is a function or variable whose definition is in the module.
    pub fn is_defined(self) -> bool {
        // SAFETY: `LLVMIsDeclaration` needs a global, which is checked first.
        self.is_global() && unsafe { LLVMIsDeclaration(self.raw) == 0 }
    }

    /// Whether it is a variable that can be written.
    pub fn is_mutable(self) -> bool {
        // SAFETY: `LLVMIsGlobalConstant` needs a global variable, which is checked first.
        self.kind() == Kind::Variable && unsafe { LLVMIsGlobalConstant(self.raw) == 0 }
    }

    pub(super) fn make_internal(self) {
        const INTERNAL: i32 = 8;
        assert!(self.is_defined());
        // SAFETY: the assertion shows that the value is a global.
        unsafe { LLVMSetLinkage(self.raw, INTERNAL) }
    }

    /// Makes the declaration of a `bool` or integer static into a constant.
    pub fn define(self, value: u32) {
        assert!(self.kind() == Kind::Variable);
        // SAFETY: it is a variable, which rustc declares as an integer.
        unsafe {
            let constant = LLVMConstInt(LLVMGlobalGetValueType(self.raw), value.into(), 0);
            LLVMSetInitializer(self.raw, constant);
            LLVMSetGlobalConstant(self.raw, 1);
        }
        self.make_internal();
    }

    /// The value of a `u64` static, which rustc writes as bytes.
    pub fn as_u64(self) -> Option<u64> {
        const ARRAY_OF_NUMBERS: i32 = 16;
        let (initial, mut len) = (self.operands().next()?.raw, 0);
        // SAFETY: only such an array is asked for its bytes.
        let bytes = unsafe {
            (LLVMGetValueKind(initial) == ARRAY_OF_NUMBERS)
                .then(|| bytes(LLVMGetAsString(initial, &mut len), len))
        };
        Some(u64::from_le_bytes(bytes?.try_into().ok()?))
    }

    /// A function's instructions. Any other value has none.
    pub fn instructions(self) -> impl Iterator<Item = Self> {
        let function = (self.kind() == Kind::Function).then_some(self.raw);
        // SAFETY: these are a function's lists of blocks, and a block's of instructions.
        function.into_iter().flat_map(move |function| unsafe {
            follow(LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock).flat_map(move |block| {
                self.module.list(LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
            })
        })
    }

    /// What an instruction or constant is made from, or a variable's initial value. A call's last
    /// operand is the function.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> {
        // SAFETY: only a value that has operands is asked for them, by indices under their count.
        unsafe {
            let count =
                if LLVMIsAUser(self.raw).is_null() { 0 } else { LLVMGetNumOperands(self.raw) };
            (0..count as u32)
                .map(move |index| Self::new(self.module, LLVMGetOperand(self.raw, index)))
        }
    }

    /// Replaces one of an instruction's operands with another value of its type.
    pub fn set_operand(self, index: usize, value: Self) {
        assert!(self.is_instruction());
        assert!(self.operands().nth(index).is_some_and(|old| old.raw_type() == value.raw_type()));
        // SAFETY: the assertions show an instruction that has this operand, of the same type.
        unsafe { LLVMSetOperand(self.raw, index as u32, value.raw) }
    }

    fn raw_type(self) -> Ref {
        // SAFETY: any value has a type.
        unsafe { LLVMTypeOf(self.raw) }
    }

    /// Finds the function with this name and type, and declares it if the module lacks it.
    fn function(self, name: &str, kind: Ref) -> Self {
        let (module, symbol) = (self.module.module, c_string(name));
        // SAFETY: `kind` is a function's type, from the two callers.
        unsafe {
            let mut raw = LLVMGetNamedFunction(module, symbol.as_ptr());
            if raw.is_null() {
                raw = LLVMAddFunction(module, symbol.as_ptr(), kind);
            }
            assert!(LLVMGlobalGetValueType(raw) == kind, "`{name}` has another type");
            Self::new(self.module, raw)
        }
    }

    /// Makes a call go to another function of the same type.
    pub fn redirect(self, name: &str) {
        assert!(self.kind() == Kind::Call);
        // SAFETY: the assertion shows that the value is a call.
        let kind = unsafe { LLVMGetCalledFunctionType(self.raw) };
        self.set_operand(self.operands().count() - 1, self.function(name, kind));
    }

    /// Adds a call before this instruction, to a function whose result has this one's type.
    pub fn call_before(self, callee: Callee, arguments: &[Self]) -> Self {
        assert!(self.is_instruction());
        let types: Vec<Ref> = arguments.iter().map(|value| value.raw_type()).collect();
        let values: Vec<Ref> = arguments.iter().map(|value| value.raw).collect();
        let count = values.len() as u32;
        // SAFETY: it is an instruction, and the callee's type is made from the arguments'.
        unsafe {
            let kind = LLVMFunctionType(self.raw_type(), types.as_ptr(), count, 0);
            let callee = match callee {
                Callee::Function(name) => self.function(name, kind).raw,
                Callee::Assembly { text, constraints } => {
                    let [text, constraints] =
                        [text, constraints].map(|text| (text.as_ptr().cast(), text.len()));
                    LLVMGetInlineAsm(kind, text.0, text.1, constraints.0, constraints.1, 0, 0, 0, 0)
                }
            };
            let builder = LLVMCreateBuilderInContext(self.module.context);
            LLVMPositionBuilderBefore(builder, self.raw);
            let call = LLVMBuildCall2(builder, kind, callee, values.as_ptr(), count, c"".as_ptr());
            LLVMDisposeBuilder(builder);
            Self::new(self.module, call)
        }
    }

    /// Replaces every use of this instruction with a new call on the same arguments. The instruction
    /// itself is left as dead code.
    pub fn replace_with_call(self, callee: Callee) {
        let mut arguments: Vec<Self> = self.operands().collect();
        arguments.pop_if(|_| self.kind() == Kind::Call);
        let call = self.call_before(callee, &arguments);
        // SAFETY: the call has this value's type.
        unsafe { LLVMReplaceAllUsesWith(self.raw, call.raw) }
    }

    /// The function that it calls, if it is a call.
    pub fn callee(self) -> Option<Self> {
        self.operands().next_back().filter(|_| self.kind() == Kind::Call)
    }

    /// Clears the fast-math flags, which allow ignoring NaN or a zero's sign, fusing and reordering.
    pub fn clear_fast_math(self) {
        // SAFETY: only an instruction that can have the flags is given them.
        unsafe {
            if self.is_instruction() && LLVMCanValueUseFastMathFlags(self.raw) != 0 {
                LLVMSetFastMathFlags(self.raw, 0);
            }
        }
    }

    /// The source file and line of an instruction.
    pub fn place(self) -> Option<(PathBuf, u32)> {
        self.is_instruction().then_some(())?;
        // SAFETY: it is an instruction, and each text has the length that LLVM stores.
        unsafe {
            let [folder, file] = [LLVMGetDebugLocDirectory, LLVMGetDebugLocFilename].map(|get| {
                let mut len = 0;
                let start = get(self.raw, &mut len);
                String::from_utf8_lossy(&bytes(start, len as usize)).into_owned()
            });
            let line = LLVMGetDebugLocLine(self.raw);
            (line != 0).then(|| (Path::new(&folder).join(file), line))
        }
    }

    /// Removes one of LLVM's own attributes, such as `nounwind`, from a function or a call.
    pub fn remove_attribute(self, name: &str) {
        // SAFETY: each kind of value goes to the function for it.
        unsafe {
            let attribute = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            let remove = match self.kind() {
                Kind::Function => LLVMRemoveEnumAttributeAtIndex,
                Kind::Call => LLVMRemoveCallSiteEnumAttribute,
                _ => return,
            };
            remove(self.raw, WHOLE_FUNCTION, attribute)
        }
    }

    /// Gives a function some string attributes, and unwind tables so that a panic can pass through it.
    pub fn set_attributes(self, attributes: &[(&str, &str)]) {
        const ASYNCHRONOUS: u64 = 2;
        assert!(self.kind() == Kind::Function);
        let context = self.module.context;
        // SAFETY: it is a function, and each text goes with its length.
        unsafe {
            let tables = LLVMGetEnumAttributeKindForName(c"uwtable".as_ptr(), "uwtable".len());
            let texts = attributes.iter().map(|(key, value)| {
                let [(key, key_len), (value, len)] =
                    [key, value].map(|text| (text.as_ptr().cast(), text.len() as u32));
                LLVMCreateStringAttribute(context, key, key_len, value, len)
            });
            for attribute in texts.chain([LLVMCreateEnumAttribute(context, tables, ASYNCHRONOUS)]) {
                LLVMAddAttributeAtIndex(self.raw, WHOLE_FUNCTION, attribute);
            }
        }
    }
}
