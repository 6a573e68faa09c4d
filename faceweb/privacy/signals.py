from django.dispatch import Signal

backup_restored = Signal()  # sent within the transaction that replaces the site's data
