; lockstep 1
; language: llvm
; Between two ldexp of a half, the rounding to a half is dropped.
; known: llvm-22:O2,target=aarch64,attr=+sve
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(1.0, 16, -1) == inf, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local half @f(half %0, i32 %1, i32 %2) {
  %4 = call half @llvm.ldexp.f16.i32(half %0, i32 %1)
  %5 = call half @llvm.ldexp.f16.i32(half %4, i32 %2)
  ret half %5
}

declare half @llvm.ldexp.f16.i32(half, i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
