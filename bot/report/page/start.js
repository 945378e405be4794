choose({ threshold: chat.threshold });
performance.mark("ready");
