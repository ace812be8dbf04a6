"""What training and sampling share: a `LlamaConfig` as the kernels see it, and RoPE's angles."""

from leantok_train.model.native.elementary cimport cos, power, sin


cdef Shape shape_of(config) except *:
    return Shape(
        vocabulary=config.vocab_size,
        width=config.hidden_size,
        inner=config.intermediate_size,
        layers=config.num_hidden_layers,
        head=config.head_dim,
        shared=config.num_key_value_heads * config.head_dim,
        group=config.num_attention_heads // config.num_key_value_heads,
        epsilon=config.rms_norm_eps,
        theta=config.rope_theta,
        tied=config.tie_word_embeddings,
    )


cdef void fill_rotation(const Shape* shape, Py_ssize_t position, float* cosines, float* sines,
                        Py_ssize_t step) noexcept nogil:
    """The cosine and sine of each pair's angle at `position`, written `step` floats apart."""
    cdef Py_ssize_t pair
    cdef float frequency, angle  # rounded to float32, as transformers rounds them
    for pair in range(shape.head // 2):
        frequency = <float>power(shape.theta, -2.0 * pair / shape.head)
        angle = <float>position * frequency
        cosines[pair * step] = <float>cos(angle)
        sines[pair * step] = <float>sin(angle)
