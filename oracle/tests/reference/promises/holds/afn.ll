; run: @f(3.0, 0.5) == 3.5
define float @f(float %x, float %y) {
  %r = fadd afn float %x, %y
  ret float %r
}
