fn main() {
    samebits_build::compile_kernels();
}
