; lockstep 1
; language: llvm
; The pass never finishes with an atomic load of a vector that has no use. Without the pass, the type legaliser cannot widen it.
; known: llvm:O2
; versions: 22
; fails: compiler-hang
; blame: vector-combine
; known: llvm:O0
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(@g), nothing else

@g = global i64 0, align 8

define void @f(ptr %p) {
  %unused = load atomic <2 x i8>, ptr %p seq_cst, align 8
  ret void
}
