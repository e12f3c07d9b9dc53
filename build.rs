fn main() {
    // These folders are embedded, and a file that is added to one has to be noticed too.
    println!("cargo::rerun-if-changed=blocks");
    println!("cargo::rerun-if-changed=diagrams");
    println!("cargo::rerun-if-changed=exercises/course");
}
