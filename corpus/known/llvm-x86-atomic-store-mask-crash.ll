; lockstep 1
; language: llvm
; An atomic store of a mask cannot be selected.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; cause: an atomic store of a vector
; run: @f(), nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@out = dso_local global [1 x i64] zeroinitializer, align 16

define dso_local void @f() {
  store atomic <8 x i1> zeroinitializer, ptr @out release, align 1
  ret void
}
