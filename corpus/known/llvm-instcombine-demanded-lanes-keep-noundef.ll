; lockstep 1
; language: llvm
; Lanes that are not demanded become poison under a call that has noundef.
; known: llvm:O3,cpu=x86-64-v3,interpret
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @intrinsics.7(<0, 0, 0, 0, 0, 0, 0, 0>) == 0, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i16 @intrinsics.7(<8 x i16> %0) {
  %2 = call noundef <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16> %0, <8 x i16> <i16 16415, i16 0, i16 4, i16 -32768, i16 -1, i16 -4, i16 256, i16 -257>)
  %3 = extractelement <8 x i16> %2, i64 0
  ret i16 %3
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(none)
declare <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16>, <8 x i16>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
