; lockstep 1
; language: llvm
; vp.copysign cannot be legalised on a target that does not have it.
; known: llvm:O2
; versions: 22
; known: llvm-22:O2,noopt,target=aarch64
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(<0.0, 0.0, 0.0, 0.0>, <0, 0, 0, 0>, 0) == <any, any, any, any>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <4 x float> @f(<4 x float> %0, <4 x i1> %1, i32 %2) {
  %4 = call <4 x float> @llvm.vp.copysign.v4f32(<4 x float> %0, <4 x float> splat (float 0xC530000000000000), <4 x i1> %1, i32 %2)
  ret <4 x float> %4
}

declare <4 x float> @llvm.vp.copysign.v4f32(<4 x float>, <4 x float>, <4 x i1>, i32) #0

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
