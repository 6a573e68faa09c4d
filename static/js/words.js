// Translations. base.html loads Django's catalogue for the page's language before any module runs.

export const { gettext, ngettext, pgettext } = window.django;

/** Put values into a whole sentence, whose placeholders look like %(name)s. */
export const fill = (sentence, values) => window.django.interpolate(sentence, values, true);
