; lockstep 1
; language: llvm
; A saturating conversion to over 128 bits asks for a library function that does not exist.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(0.0) == {0, 0}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i130 @f(float %0) {
  %2 = call i130 @llvm.fptoui.sat.i130.f32(float %0)
  ret i130 %2
}

declare i130 @llvm.fptoui.sat.i130.f32(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
