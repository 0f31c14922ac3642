pub fn build() -> anyhow::Result<()> {
    crate::ptx::ensure_fresh()
}
