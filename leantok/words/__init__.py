"""Word segmentation: word lists, one module per engine, and the `Segmenter` over them."""
