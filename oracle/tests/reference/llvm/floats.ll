; The floats that .lir lacks are written as their bits.
; run: @brain(0x3f80, 0x3b80) == 0x3f80
; run: @brain(0x3f81, 0x3b80) == 0x3f82
; run: @quad_root(0x40000000000000000000000000000000) == 0x3fff6a09e667f3bcc908b2fb1366ea95
; run: @quad_root(0x40022000000000000000000000000000) == 0x40008000000000000000000000000000
; run: @extended_root(0x40008000000000000000) == 0x3fffb504f333f9de6484
; run: @extended_sum(1.0) == 1
; run: @least(0.0, -0.0) == 0x80000000
; run: @least_number(0x7f800001, 2.0) == 2.0
; run: @fused_or_not(2.0, 3.0, 1.0) == 7.0
; run: @scaled_and_dropped(1.0, 100000) == 100000
; run: @class(0x00000001) == 1
; run: @class(1.0) == 0
; run: @nearest(2.5) == 3
; run: @sine_of_zero(-0.0) == -0.0

define bfloat @brain(bfloat %x, bfloat %y) {
  %r = fadd bfloat %x, %y
  ret bfloat %r
}

define fp128 @quad_root(fp128 %x) {
  %r = call fp128 @llvm.sqrt.f128(fp128 %x)
  ret fp128 %r
}

define x86_fp80 @extended_root(x86_fp80 %x) {
  %r = call x86_fp80 @llvm.sqrt.f80(x86_fp80 %x)
  ret x86_fp80 %r
}

define i1 @extended_sum(double %x) {
  %wide = fpext double %x to x86_fp80
  %sum = fadd x86_fp80 %wide, 0xK3FC08000000000000000
  %r = fcmp ogt x86_fp80 %sum, %wide
  ret i1 %r
}

define i32 @least(float %x, float %y) {
  %m = call float @llvm.minnum.f32(float %x, float %y)
  %r = bitcast float %m to i32
  ret i32 %r
}

define float @least_number(float %x, float %y) {
  %r = call float @llvm.minimumnum.f32(float %x, float %y)
  ret float %r
}

define float @fused_or_not(float %x, float %y, float %z) {
  %r = call float @llvm.fmuladd.f32(float %x, float %y, float %z)
  ret float %r
}

define i32 @scaled_and_dropped(half %x, i32 %exponent) {
  %r = call contract half @llvm.ldexp.f16.i32(half %x, i32 %exponent)
  ret i32 %exponent
}

define i1 @class(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 144)
  ret i1 %r
}

define i64 @nearest(double %x) {
  %r = call i64 @llvm.lround.i64.f64(double %x)
  ret i64 %r
}

define double @sine_of_zero(double %x) {
  %r = call double @llvm.sin.f64(double %x)
  ret double %r
}
