; lockstep 1
; language: llvm
; As llvm-x86-memset-narrow-length, for a length of one byte.
; known: llvm:O2
; versions: 22
; fails: run-crash
; blame: codegen (dag)
; cause: a narrow length is not extended
; run: @f(0) == any, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i8 @f(i8 %arg) {
  %1 = alloca [16 x i8], align 8
  call void @llvm.memset.p0.i8(ptr %1, i8 0, i8 %arg, i1 false)
  %2 = load i8, ptr %1, align 1
  ret i8 %2
}

declare void @llvm.memset.p0.i8(ptr writeonly captures(none), i8, i8, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
