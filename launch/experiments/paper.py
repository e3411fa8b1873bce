"""The figures that Jhamtani and Berg-Kirkpatrick (EMNLP 2021) report, by experiment.

Their `true` is people's verdict, and their BERTScore is on roberta-large. Of Table 1's rows for
TRUCE and FcEnc, and Table 6's for FftEnc, we have only the figures given here.
"""

_KEYS = ("true", "perplexity", "bleu3", "bleu4", "cider", "rouge_l", "bertscore")


def _rows(rows: dict[str, tuple[float | None, ...]]) -> dict[str, dict[str, float]]:
    return {
        name: {key: value for key, value in zip(_KEYS, row, strict=True) if value is not None}
        for name, row in rows.items()
    }


SCORES = {
    "test": _rows(
        {
            "synth_paper": (0.92, None, 0.61, 0.46, None, 0.74, 0.77),  # Table 1
            "synth_fc_enc": (None, None, 0.45, 0.28, None, 0.61, 0.65),
            "synth_lstm_enc": (0.45, 11.2, 0.43, 0.28, 0.87, 0.62, 0.63),
            "synth_conv_enc": (0.53, 11.0, 0.47, 0.32, 1.00, 0.66, 0.67),
            "synth_fft_enc": (0.39, 22.7, 0.38, 0.22, 0.67, 0.58, 0.54),
            "synth_near_nbr": (0.71, None, 0.28, 0.14, 0.60, 0.40, 0.48),
            "stock_paper": (0.884, None, 0.35, 0.19, 0.36, 0.50, 0.57),  # Table 4
            "stock_fc_enc": (0.642, None, 0.32, 0.19, 0.43, 0.47, 0.56),
            "stock_lstm_enc": (0.655, None, 0.35, 0.21, 0.41, 0.50, 0.61),
            "stock_conv_enc": (0.659, None, 0.33, 0.18, 0.41, 0.49, 0.59),
            "stock_fft_enc": (0.618, None, 0.34, 0.19, 0.39, 0.49, 0.58),
            "stock_near_nbr": (0.472, None, 0.12, 0.06, 0.14, 0.28, 0.35),
            "truce_d": (0.69, None, None, None, None, None, None),  # §6.3
        }
    ),
    "validation": _rows(
        {
            "synth_paper": (None, 9.02, 0.61, 0.50, 1.92, 0.74, 0.76),  # Table 6
            "synth_fc_enc": (None, 9.66, 0.41, 0.34, 1.17, 0.63, 0.57),
            "synth_lstm_enc": (None, 7.5, 0.43, 0.35, 1.39, 0.63, 0.63),
            "synth_conv_enc": (None, 7.6, 0.63, 0.53, 1.99, 0.73, 0.71),
            "synth_fft_enc": (None, None, None, None, None, 0.61, 0.62),
            "synth_near_nbr": (None, None, 0.32, 0.19, 0.68, 0.50, 0.48),
            "stock_paper": (None, None, 0.36, 0.22, 0.40, 0.50, 0.58),  # Table 7
            "stock_fc_enc": (None, None, 0.32, 0.20, 0.38, 0.47, 0.56),
            "stock_lstm_enc": (None, None, 0.34, 0.18, 0.33, 0.51, 0.61),
            "stock_conv_enc": (None, None, 0.34, 0.17, 0.35, 0.50, 0.60),
            "stock_fft_enc": (None, None, 0.32, 0.18, 0.36, 0.48, 0.56),
            "stock_near_nbr": (None, None, 0.11, 0.05, 0.11, 0.27, 0.37),
        }
    ),
}
TRANSFER = {  # Table 2
    "synth_paper": 0.97,
    "synth_fc_enc": 0.38,
    "synth_lstm_enc": 0.50,
    "synth_conv_enc": 0.59,
    "synth_fft_enc": 0.39,
    "synth_near_nbr": 0.72,
}
COMPOSITION = 0.92  # §5.3
